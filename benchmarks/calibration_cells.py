"""The cells of the calibration sweep."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, product
from pathlib import Path

import calibration_trials as trials
from calibration_trials import Design, Figures, Random
from populations import ALMOST_ALL_RIGHT, JUDGES, LONG_TAILS, LOPSIDED, SHAPES, VERY_LONG_TAIL, Judge

from auditor_stats.ppi import hypotheses as ppi

# Groups that are shown for comparison, and are not held to the targets.
CONTRASTS, WIDTHS = "contrasts", "widths"
TWO, THREE, FIVE, TWO_TIED_PAIRS = (0.0,) * 2, (0.0,) * 3, (0.0,) * 5, (0.0, 0.0, -1.0, -1.0)
LAYOUTS = {
    "2 tied": (TWO, True),
    "3 tied": (THREE, True),
    "2 tied pairs": (TWO_TIED_PAIRS, True),
    "3 tied, unpaired": (THREE, False),
}
JUDGED_SETS = {"nq301": None, "wmt23-zhen": None, "summeval-coherence": (1, 5), "hanna-coherence": (1, 5)}


@dataclass(frozen=True)
class Cell:
    group: str
    name: str
    trial: Callable[[Random], Figures]


def all_cells(data: Path | None) -> list[Cell]:
    """`data` is the folder of the judged sets; without it their cells are left out."""
    real = _judged_sets(data) if data else ()
    return [
        *_plain(),
        *_lopsided(),
        *_long_tails(),
        *_overrides(),
        *_designs(),
        *_judged(),
        *_public_tests(),
        *real,
        *_contrasts(),
        *_widths(),
    ]


def _plain() -> Iterator[Cell]:
    """Every layout on 15 items, where methods fail first, and the layouts in turn on more."""
    turns = cycle(LAYOUTS)
    for shape in SHAPES:
        sizes = [*((15, layout) for layout in LAYOUTS), *((items, next(turns)) for items in (30, 100, 1000))]
        for items, layout in sizes:
            leads, paired = LAYOUTS[layout]
            design = Design(SHAPES[shape], leads, items, paired)
            yield Cell("no judge", f"{shape}; {items} items; {layout}", partial(trials.comparison, design))
    for items in (15, 100):
        design = Design(ALMOST_ALL_RIGHT, TWO, items)
        yield Cell("no judge", f"binary, 99% right; {items} items; 2 tied", partial(trials.warned_comparison, design))


def _lopsided() -> Iterator[Cell]:
    for name, shape in LOPSIDED.items():
        for items, layout in ((15, "2 tied"), (30, "3 tied"), (100, "2 tied"), (30, "3 tied, unpaired")):
            leads, paired = LAYOUTS[layout]
            design = Design(shape, leads, items, paired)
            yield Cell("lopsided", f"{name}; {items} items; {layout}", partial(trials.comparison, design))
        design = Design(shape, TWO, 300, judge=JUDGES["fair"], labels=(30,))
        yield Cell("lopsided", f"{name}; fair judge; 30 of 300; 2 tied", partial(trials.comparison, design))
        trial = partial(trials.public_test, ppi.ppi_anova_rm, replace(design, leads=THREE))
        yield Cell("lopsided", f"{name}; fair judge; 30 of 300; repeated ANOVA", trial)


def _long_tails() -> Iterator[Cell]:
    """Models that differ, since a missed tail shortens a true gap."""
    for name, shape in {"lognormal": SHAPES["lognormal"], **LONG_TAILS}.items():
        for items, paired in ((15, True), (15, False), (30, True)):
            trial = partial(trials.comparison, Design(shape, (0.0, -1.0), items, paired))
            yield Cell("long tails", f"{name}; {items} items; 2 apart{'' if paired else ', unpaired'}", trial)


def _overrides() -> Iterator[Cell]:
    choices = [
        *(("Likert", 25, "2 tied pairs", {"correction": name}) for name in ("holm", "shaffer", "bonferroni")),
        ("Likert", 25, "3 tied", {"correction": "bh"}),
        ("binary", 30, "3 tied", {"correction": "romano-wolf"}),
        ("lognormal", 15, "2 tied pairs", {"correction": "romano-wolf"}),
        ("Likert", 15, "3 tied", {"test": "wilcoxon"}),
        ("lognormal", 30, "2 tied", {"test": "wilcoxon"}),
        ("Likert, near ceiling", 15, "3 tied, unpaired", {"test": "mann-whitney"}),
        ("normal", 15, "3 tied", {"test": "t"}),
    ]
    for shape, items, layout, options in choices:
        leads, paired = LAYOUTS[layout]
        design = Design(SHAPES[shape], leads, items, paired, options=options)
        name = f"{shape}; {items} items; {layout}; {', '.join(options.values())}"
        yield Cell("chosen methods", name, partial(trials.comparison, design))


def _designs() -> Iterator[Cell]:
    cell = partial(Cell, "other designs")
    for shape, items, noise in (("binary", 15, 0.5), ("binary", 30, 0.02), ("binary, 93% right", 30, 0.5)):
        trial = partial(trials.repeated_runs, Design(SHAPES[shape], THREE, items), 5, noise)
        yield cell(f"{shape}; {items} items; 5 runs with {noise:.0%} of the variance", trial)
    yield cell("Likert; 15 items; 3 runs", partial(trials.repeated_runs, Design(SHAPES["Likert"], THREE, 15), 3, 0.5))
    for shape in ("normal, unequal spread", "lognormal"):
        for paired in (True, False):
            trial = partial(trials.comparison, Design(SHAPES[shape], FIVE, 15, paired))
            yield cell(f"{shape}; 15 items; 5 tied{'' if paired else ', unpaired'}", trial)
    by_level = (0.0, 0.5) * 3
    for shape in ("binary", "Likert"):
        trial = partial(trials.two_factors, Design(SHAPES[shape], by_level, 20), 2)
        yield cell(f"{shape}; 20 items; 3 models by 2 prompts", trial)
    design = Design(SHAPES["Likert"], by_level[:4], 100, judge=JUDGES["biased"], labels=(30,))
    yield cell("Likert; 2 models by 2 prompts; biased judge; 30 of 100", partial(trials.two_factors, design, 2))
    yield cell("continuous; 20 items; Pareto front", partial(trials.pareto, Design(SHAPES["continuous"], TWO, 20)))
    for shape, judge in (("binary", "useless"), ("Likert", "rare large errors")):
        design = Design(SHAPES[shape], TWO, 300, judge=JUDGES[judge], labels=(30,))
        yield cell(f"{shape}; judged board; {judge} judge; 30 of 300", partial(trials.board, design))
    design = Design(SHAPES["Likert"], TWO, 100, judge=JUDGES["fair"], labels=(20,))
    yield cell("Likert; alignment; fair judge; 20 of 100", partial(trials.alignment, design))


def _judged() -> Iterator[Cell]:
    """Every shape with every judge, and the sizes and layouts in turn."""
    layouts = cycle(LAYOUTS)
    sizes = cycle([(15, 100), (30, 1000), (15, 1000), (30, 300), (100, 1000), (15, 30), (30, 100)])
    for shape, judge in product(SHAPES, JUDGES):
        layout, (labels, items) = next(layouts), next(sizes)
        leads, paired = LAYOUTS[layout]
        design = Design(SHAPES[shape], leads, items, paired, JUDGES[judge], (labels,))
        yield Cell(
            "judged", f"{shape}; {judge} judge; {labels} of {items}; {layout}", partial(trials.comparison, design)
        )
    for shape in ("binary", "Likert", "continuous", "normal"):
        design = Design(SHAPES[shape], TWO, 1000, True, JUDGES["rare large errors"], (30,))
        name = f"{shape}; rare large errors judge; 30 of 1000; one tied pair"
        yield Cell("judged", name, partial(trials.comparison, design))


def _public_tests() -> Iterator[Cell]:
    tests = {
        "paired t": (ppi.ppi_ttest_rel, TWO, True, {}),
        "Welch t": (ppi.ppi_ttest_ind, TWO, False, {}),
        "Student t": (ppi.ppi_ttest_ind, TWO, False, {"equal_var": True}),
        "Wilcoxon": (ppi.ppi_wilcoxon, TWO, True, {}),
        "Mann-Whitney": (ppi.ppi_mannwhitneyu, TWO, False, {}),
        "one-way ANOVA": (ppi.ppi_f_oneway, THREE, False, {}),
        "repeated ANOVA": (ppi.ppi_anova_rm, THREE, True, {}),
        "Kruskal-Wallis": (ppi.ppi_kruskal, THREE, False, {}),
        "Friedman": (ppi.ppi_friedman, THREE, True, {}),
    }
    settings = [
        ("binary", "biased", 30, 300),
        ("Likert", "rare large errors", 30, 1000),
        ("Likert, near ceiling", "useless", 15, 100),
        ("lognormal", "fair", 15, 100),
        ("normal, unequal spread", "fair", 15, 100),
        ("normal", "biased", 15, 300),
    ]
    for (name, (test, leads, paired, options)), (shape, judge, labels, items) in product(tests.items(), settings):
        if options and "unequal" in shape:
            continue
        leads = FIVE if "unequal" in shape and leads == THREE else leads
        counts = (labels,) if paired or shape != "normal" else (15, 60, 60)
        design = Design(SHAPES[shape], leads, items, paired, JUDGES[judge], counts, options)
        sizes = f"{', '.join(map(str, counts[: len(leads)]))} of {items}"
        trial = partial(trials.public_test, test, design)
        yield Cell("PPI tests", f"{name}; {shape}; {judge} judge; {sizes}; {len(leads)} tied", trial)
    design = Design(SHAPES["normal"], TWO, 100, False, JUDGES["useless"], (15, 60), {"equal_var": True})
    trial = partial(trials.public_test, ppi.ppi_ttest_ind, design)
    yield Cell("PPI tests", "Student t; normal; useless judge; 15, 60 of 100; 2 tied", trial)


def _judged_sets(data: Path) -> Iterator[Cell]:
    for (name, declared), labels in product(JUDGED_SETS.items(), (15, 30)):
        setting = data / f"judge-{name}.parquet", declared, labels
        yield Cell("judged sets", f"{name}; {labels} labels; 3 models", partial(trials.hidden_labels, *setting))
        yield Cell("judged sets", f"{name}; {labels} labels; 2 tied", partial(trials.tied_real_pair, *setting))


def _contrasts() -> Iterator[Cell]:
    cell, ceiling = partial(Cell, CONTRASTS), "continuous, 0.95 with 5% zeros"
    for shape, judge in (("binary", "biased"), ("Likert", "biased"), ("Likert", "rare large errors")):
        design = Design(SHAPES[shape], TWO, 1000, judge=JUDGES[judge], labels=(30,))
        yield cell(f"raw judge; {shape}; {judge} judge; 1000 items", partial(trials.raw_judge, design))
    unguarded = replace(design, options={"guard": False})
    yield cell("no guard; Likert; rare large errors judge; 30 of 1000", partial(trials.comparison, unguarded))
    for shape in (ceiling, "lognormal"):
        design = Design(SHAPES[shape], TWO, 15, options={"guard": False})
        yield cell(f"no guard; {shape}; 15 items", partial(trials.comparison, design))
    for items in (15, 100):
        design = Design(VERY_LONG_TAIL, (0.0, -1.0), items)
        yield cell(f"lognormal, σ = 1.5; {items} items; 2 apart", partial(trials.comparison, design))
    for shape in ("binary, 93% right", ceiling, "lognormal", "normal"):
        trial = partial(trials.percentile_bootstrap, Design(SHAPES[shape], TWO, 15))
        yield cell(f"percentile bootstrap; {shape}; 15 items", trial)
    design = Design(SHAPES["Likert, polarised"], THREE, 15, options={"interval": "nig"})
    yield cell("NIG; Likert, polarised; 15 items; 3 tied", partial(trials.comparison, design))
    design = Design(SHAPES["Likert"], TWO, 300, judge=JUDGES["fair"], labels=(30,))
    for by in ("judge", "human"):
        trial = partial(trials.chosen_labels, design, by)
        yield cell(f"labels chosen by the {by}'s gap; Likert; fair judge; 30 of 300", trial)


def _widths() -> Iterator[Cell]:
    """Judges whose ρ² is just over 0.4 on the means, and then on the gaps."""
    correlations = {"binary": (0.85, 0.92), "Likert": (0.69, 0.84), "continuous": (0.65, 0.77), "normal": (0.64, 0.77)}
    for shape, weakest in correlations.items():
        for correlation in weakest:
            design = Design(SHAPES[shape], TWO, 300, judge=Judge(correlation), labels=(30,))
            yield Cell(WIDTHS, f"{shape}; latent ρ {correlation}", partial(trials.widths, design))
