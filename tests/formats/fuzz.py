"""Fuzz readers with atheris, outside CI: python tests/formats/fuzz.py dff utt --minutes 10

Each kind of failure is printed once, with the file that holds its input, and the search goes on.
"""

import argparse
import sys
import traceback
from pathlib import Path

import atheris

sys.path.append(str(Path(__file__).parents[1]))
with atheris.instrument_imports(include=["disfl_core"], enable_loader_override=False):
    from test_every_format import SAMPLES, read_or_refuse

    from disfl_core.formats import FORMATS, format_of

    MODULES = [entry.module for entry in FORMATS.values()]


def main():
    files = {format_of(file).name: file for file in SAMPLES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="+", choices=files)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--folder", type=Path, default=Path("runs/fuzz"), help="keeps the inputs found, to go on from")
    options = parser.parse_args()
    chosen = [files[name] for name in options.formats]
    inputs = options.folder / "-".join(options.formats)
    inputs.mkdir(parents=True, exist_ok=True)
    for number, file in enumerate(chosen):
        (inputs / file).write_bytes(bytes([number]) + SAMPLES[file].encode())
    seen = set()

    def check(data):
        file = chosen[data[0] % len(chosen)] if data else chosen[0]
        try:
            read_or_refuse(file, data[1:])
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}-{file}"
            if kind not in seen:
                seen.add(kind)
                (options.folder / kind).write_bytes(data[1:])
                print(f"FOUND {options.folder / kind}: {str(error)[:200]}", flush=True)

    flags = [f"-max_total_time={round(60 * options.minutes)}", "-max_len=2000", "-timeout=10", "-verbosity=0"]
    atheris.Setup(
        [sys.argv[0], *flags, "-print_final_stats=1", f"-artifact_prefix={options.folder}/", str(inputs)], check
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
