"""The PPI tests, with the public API's errors. `auditor` imports this only when one is asked for."""

from auditor.errors import translated
from auditor_stats.ppi import hypotheses
from auditor_stats.ppi.results import PPIOmnibusResult as PPIOmnibusResult
from auditor_stats.ppi.results import PPITestResult as PPITestResult

ppi_anova_rm = translated()(hypotheses.ppi_anova_rm)
ppi_f_oneway = translated()(hypotheses.ppi_f_oneway)
ppi_friedman = translated()(hypotheses.ppi_friedman)
ppi_kruskal = translated()(hypotheses.ppi_kruskal)
ppi_mannwhitneyu = translated()(hypotheses.ppi_mannwhitneyu)
ppi_ttest_ind = translated()(hypotheses.ppi_ttest_ind)
ppi_ttest_rel = translated()(hypotheses.ppi_ttest_rel)
ppi_wilcoxon = translated()(hypotheses.ppi_wilcoxon)
