"""The public boards that are fetched. Each is a `Source`, named under `leaderboard_auditor.sources`."""
