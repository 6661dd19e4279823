import time


def best(action, repeat=5, clock=time.perf_counter):
    """The least time of several calls, in seconds, after one that warms up. A slow action is repeated less."""
    action()
    times = []
    while len(times) < repeat and sum(times) < 3:
        start = clock()
        action()
        times.append(clock() - start)
    return min(times)


def cpu(action):
    return best(action, repeat=3, clock=time.process_time)


def against(name, ours, reference, goal=""):
    """A row that gives two times, and their ratio."""
    return name, shown(ours), shown(reference), f"{ours / reference:.3g}", goal


def shown(seconds):
    return (
        f"{seconds * 1000:.0f} ms"
        if 0.01 <= seconds < 1
        else f"{seconds * 1000:.1f} ms"
        if seconds < 1
        else f"{seconds:.1f} s"
    )


def table(headings, rows):
    """Prints Markdown, a row as soon as it is measured."""
    print("\n| " + " | ".join(headings) + " |\n|" + "---|" * len(headings), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def once(action, clock=time.perf_counter):
    start = clock()
    action()
    return clock() - start
