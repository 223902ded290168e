"""A command's help: the options that most people need, and then the others by what they are for."""

import click

from auditor_adapters.support.groups import grouped

COMMON = "Options"
# An option that is not named here is the command's own, or one that most people need.
GROUPS = {
    "Choosing what is read": "exclude metric filter repeats match missing rename group db",
    "The scale": "range lower_is_better average chance",
    "A table's layout": (
        "model_column item_column score_column cluster_column run_column benchmark_column value encoding worksheet"
    ),
    "Other kinds of score": "n reference per items",
    "Votes": "count_column control ties anchor",
    "Human labels": "human labels rounds rejudged guard",
    "Statistics": (
        "alpha power correction family lenses cluster_size min_gap pairs seed score_type interval test p_values"
    ),
    "Other designs": "by unpaired pareto pareto_lower_is_better pareto_range",
}
# What a command is about comes first there, whatever it is to the others.
OWN = {
    "alignment": "human labels",
    "compare": "human labels range",
    "label": "n rounds labels",
    "order": "seed",
    "pair": "min_gap",
}
# A list of no more options than this is read at a glance.
SHORT = 12


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = (option for option in self.get_params(ctx) if isinstance(option, click.Option))
        records = {option.name: record for option in options if (record := option.get_help_record(ctx))}
        headings = {name: heading for heading, names in GROUPS.items() for name in names.split()}
        first = OWN.get(self.name or "", "").split() if len(records) > SHORT else records
        sections = grouped(records, lambda name: COMMON if name in first else headings.get(name or "", COMMON))
        for heading in (COMMON, *GROUPS):
            if names := sections.get(heading):
                with formatter.section(heading):
                    formatter.write_dl([records[name] for name in names])
