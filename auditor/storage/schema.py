"""The store's schema, as the named migrations that build it. A released migration is never changed."""

MIGRATIONS: dict[str, str] = {
    "boards_and_snapshots": """
        create table auditor_format (
            version integer primary key,
            migration varchar not null
        );
        create table snapshots (
            board varchar not null,
            id integer not null,
            taken_at timestamp not null,
            location varchar not null,
            models integer not null,
            items bigint not null,
            benchmarks integer not null,
            partial boolean not null,
            provenance json not null,
            primary key (board, id)
        );
        create table score_history (
            board varchar not null,
            benchmark varchar not null,
            model varchar not null,
            item varchar not null,
            cluster varchar,
            run varchar,
            score double,
            digest varchar,
            human double,
            added_in integer not null,
            removed_in integer
        );
        create view snapshot_scores as
            select h.board, s.id as snapshot, benchmark, model, item, cluster, run, score, digest, human
            from score_history h join snapshots s
            on h.board = s.board and added_in <= s.id and (removed_in is null or removed_in > s.id);
        create view latest_scores as
            select board, benchmark, model, item, cluster, run, score, digest, human
            from score_history where removed_in is null;
    """,
    "checks": """
        create table checks (
            board varchar primary key,
            state json not null
        );
        create table outbox (
            id integer not null,
            board varchar not null,
            message varchar not null
        );
    """,
    "claim_looks": """
        create table claim_looks (
            board varchar not null,
            claim varchar not null,
            ranking varchar not null,
            rival varchar not null,
            snapshot integer not null,
            size bigint not null,
            n bigint not null,
            gap double not null,
            low double not null,
            high double not null,
            refutes boolean not null
        );
    """,
    "item_counts": """
        alter table score_history add column counts double[];
        create or replace view snapshot_scores as
            select h.board, s.id as snapshot, benchmark, model, item, cluster, run, score, digest, human, counts
            from score_history h join snapshots s
            on h.board = s.board and added_in <= s.id and (removed_in is null or removed_in > s.id);
        create or replace view latest_scores as
            select board, benchmark, model, item, cluster, run, score, digest, human, counts
            from score_history where removed_in is null;
    """,
    "votes": """
        create table vote_history (
            board varchar not null,
            benchmark varchar not null,
            model varchar not null,
            rival varchar not null,
            score double not null,
            human double,
            cluster varchar,
            traits double[],
            votes bigint not null,
            added_in integer not null,
            removed_in integer
        );
    """,
}
FORMAT_VERSION = len(MIGRATIONS)
