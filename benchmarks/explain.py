"""`profdeck explain` on 100 MB logs against a 1 MB one: memory must not grow with the log."""

import sys

from benchmarks.common import PROFDECK, Goals, measure, private_home

MEMORY_GOAL = 1.5
TIME_GOAL_SECONDS = 10
FAILURE = b" ==ERROR== ERR_NVGPUCTRPERM - no permission.\n"
LINES = {
    "program output": "frame %d: error 0.02, cache permission denied, no kernels queued\n",
    "ncu progress": '==PROF== Profiling "scale" - %d: 0%%....50%%....100%% - 9 passes\n',
    "repeated warnings": "==WARNING== Pass %d: the launch failed. No space left on device.\n",
    "repeated errors": "==ERROR== Pass %d: the launch failed. No space left on device.\n",
    "no line feeds": "frame %d: error 0.02, cache permission denied, no kernels queued ",
}


def cost_of(line, megabytes, folder):
    log = folder / "log.txt"
    with log.open("wb") as file:
        while file.tell() < megabytes * 10**6:
            first = file.tell()
            file.write("".join(line % n for n in range(first, first + 1000)).encode())
        file.write(FAILURE)
    cost = measure(PROFDECK, "explain", log)
    if "[counter-permission]" not in cost.output:
        sys.exit(f"The failure at the end was missed:\n{cost.output}")
    return cost


def main():
    with private_home() as home:
        small = cost_of(LINES["program output"], 1, home)
        costs = {name: cost_of(line, 100, home) for name, line in LINES.items()}
    goals = Goals("`profdeck explain` on 100 MB against 1 MB")
    for name, cost in costs.items():
        goals.add(
            f"{name}, CPU", "s", small.cpu_seconds, cost.cpu_seconds, at_most=TIME_GOAL_SECONDS
        )
    most_mb = max(cost.memory_mb for cost in costs.values())
    goals.add("peak memory", "MiB", small.memory_mb, most_mb, ratio=MEMORY_GOAL)
    return goals.status


if __name__ == "__main__":
    sys.exit(main())
