"""Results as Markdown, a row at a time."""


def print_header(*names):
    print_row(*names)
    print("|---" * len(names) + "|")


def print_row(*cells):
    shown = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)
