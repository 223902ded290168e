"""From a harness's runs, each one model on one task, to a board: names, reruns, metrics and checks."""
