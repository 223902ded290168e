"""The figures of one pair the slow way: from the items, with SciPy's distributions and root finder."""

import math

import numpy as np
from scipy import stats
from scipy.optimize import brentq
from scipy.special import logsumexp

BETS = [0.9 * 2 ** (-j / 2) for j in range(20)]


def constant(alpha, power):
    return (stats.norm.isf(alpha / 2) + stats.norm.ppf(power)) ** 2


def mid_p(b, c):
    j = min(b, c)
    return min(1, 2 * stats.binom.cdf(j - 1, b + c, 0.5) + stats.binom.pmf(j, b + c, 0.5)) if b + c else 1


def icc(groups):
    sizes = np.array([len(group) for group in groups])
    f = stats.f_oneway(*groups).statistic
    typical = (sizes.sum() - (sizes**2).sum() / sizes.sum()) / (len(groups) - 1)
    return max((f - 1) / (f + typical - 1), 0)


def cr2(groups):
    """The error of the mean and its degrees of freedom, from the matrices of Bell and McCaffrey's definition."""
    d = np.concatenate(groups)
    n = len(d)
    residual_maker = np.eye(n) - 1 / n
    columns, start = [], 0
    for group in groups:
        own = slice(start, start := start + len(group))
        values, vectors = np.linalg.eigh(residual_maker[own, own])
        columns.append(residual_maker[:, own] @ vectors @ np.diag(values**-0.5) @ vectors.T @ np.ones(len(group)) / n)
    g = np.array(columns)
    spectrum = np.linalg.eigvalsh(g @ g.T)
    return math.sqrt(((g @ d) ** 2).sum()), spectrum.sum() ** 2 / (spectrum**2).sum()


def beta_log_e(b, c):
    def log_beta(x, y):
        return math.lgamma(x) + math.lgamma(y) - math.lgamma(x + y)

    return (b + c) * math.log(2) + log_beta(10 + b, 10 + c) - log_beta(10, 10)


def betting_log_e(total, squares):
    exponents = [sign * bet * total - (-math.log(1 - bet) - bet) * squares for sign in (1, -1) for bet in BETS]
    return logsumexp(exponents) - math.log(len(exponents))


def beta_threshold(m, alpha):
    def excess(z):
        return beta_log_e((m + z * math.sqrt(m)) / 2, (m - z * math.sqrt(m)) / 2) + math.log(alpha)

    return brentq(excess, 0, math.sqrt(m)) if excess(math.sqrt(m)) > 0 else math.inf


def anytime_size(d, variance, width, binary, alpha, power):
    gap, square = abs(d.mean()), (d**2).mean()

    def threshold(n):
        if binary:
            return min(beta_threshold(n * square, alpha), 1e6)
        unit = math.sqrt(variance * n) / width
        return brentq(lambda u: betting_log_e(u * unit, n * square / width**2) + math.log(alpha), 0, 1e6)

    def spare(n):
        return n - (threshold(n) + stats.norm.ppf(power)) ** 2 * variance / gap**2

    return 15 if spare(15) >= 0 else brentq(spare, 15, 1e11, rtol=1e-12, maxiter=500)


def anytime_interval(d, width, limit, alpha, exact=False):
    def excess(g):
        x = (d - g) / (width + abs(g))
        if exact:
            capitals = np.log1p(np.outer([*BETS, *-np.array(BETS)], x)).sum(axis=1)
            return logsumexp(capitals) - math.log(len(capitals)) + math.log(alpha)
        return betting_log_e(x.sum(), (x**2).sum()) + math.log(alpha)

    return [brentq(excess, d.mean(), end) if excess(end) > 0 else end for end in (-limit, limit)]


def pair(a, b, cluster, *, macro, bounded, alpha, power):
    d, k = a - b, constant(alpha, power)
    n, groups = len(d), [d[cluster == name] for name in np.unique(cluster)]
    binary = set(a) | set(b) <= {0, 1}
    weighted = d
    if macro:
        means = [group.mean() for group in groups]
        gap = np.mean(means)
        spreads = [max(group.var(), d.var()) if len(group) < 15 else group.var() for group in groups]
        variance = n * sum(v / len(group) for v, group in zip(spreads, groups, strict=True)) / len(groups) ** 2
        weighted = np.concatenate([group * n / (len(groups) * len(group)) for group in groups])
        found = {"icc": None, "cluster_p_value": stats.ttest_1samp(means, 0).pvalue, "cluster_se": stats.sem(means)}
        found["design_effect"] = max(1, stats.sem(means) ** 2 * n / variance)
    else:
        gap, variance = d.mean(), d.var()
        se, df = cr2(groups)
        found = {"icc": icc(groups), "cluster_p_value": 2 * stats.t.sf(abs(gap) / se, df), "cluster_df": df}
        found |= {
            "cluster_se": se,
            "design_effect": 1 + (sum(len(group) ** 2 for group in groups) / n - 1) * found["icc"],
        }

    if binary:
        found |= {"only_a": int((d == 1).sum()), "only_b": int((d == -1).sum())}
    if binary and not macro:
        p, q = (found["only_a"] + 1) / (n + 2), (found["only_b"] + 1) / (n + 2)
        interval = stats.norm.interval(1 - alpha, p - q, math.sqrt((p + q - (p - q) ** 2) / (n + 2)))
        found["p_value"] = mid_p(found["only_a"], found["only_b"])
    else:
        se = math.sqrt(variance / (n - 1))
        interval = stats.t.interval(1 - alpha, n - 1, gap, se)
        found["p_value"] = 2 * stats.t.sf(abs(gap) / se, n - 1) if macro else stats.ttest_rel(a, b).pvalue
    found |= {"n": n, "gap": gap, "se": math.sqrt(variance / n), "ci_low": interval[0], "ci_high": interval[1]}
    found |= {"rho": stats.pearsonr(a, b).statistic, "mde": math.sqrt(k * variance / n)}
    if abs(gap) < 1e-12:
        return found | {"fixed_n_star": None, "fixed_q": 0.0}

    needed, z = max(k * variance / gap**2, 15), abs(gap) / found["se"]
    found |= {"fixed_n_star": math.ceil(needed), "fixed_q": n / needed}
    found["fixed_q_low"] = min(max(z - stats.norm.isf(alpha / 2), 0) ** 2 / k, n / 15)
    found["fixed_q_high"] = min((z + stats.norm.isf(alpha / 2)) ** 2 / k, n / 15)
    found["cluster_q"] = found["fixed_q"] / found["design_effect"]
    found["clusters_needed"] = math.ceil(len(groups) / found["cluster_q"] - 1e-9)
    if not bounded:
        return found | {"log_e": None, "anytime_q": None}
    width = n / (len(groups) * min(map(len, groups))) if macro else 1
    beta = binary and not macro
    found["log_e"] = (
        beta_log_e(found["only_a"], found["only_b"])
        if beta
        else betting_log_e(weighted.sum() / width, (weighted**2).sum() / width**2)
    )
    found["anytime_q"] = n / anytime_size(weighted, variance, width, beta, alpha, power)
    found["anytime_low"], found["anytime_high"] = anytime_interval(weighted, width, 1, alpha, exact=beta)
    return found
