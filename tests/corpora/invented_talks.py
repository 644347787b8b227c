"""Small invented conversations in which a repair is easy to learn."""

from random import Random

from disfl_core.formats import read_bytes

WORDS = "we took the red kite to a hill and it flew over my old barn last week".split()


def talk_text(name, units=30):
    random = Random(name)
    lines = []
    for number in range(units):
        words = random.sample(WORDS, 6)
        if number % 2:
            at = random.randrange(5)
            words[at] = f"[ {words[at]} + {words[at]} ]"
        lines.append(f"{'AB'[number % 2]}.{number + 1}:  {' '.join(words)} /\n")
    return "\n".join(lines)


def talk(name, units=30):
    return read_bytes(talk_text(name, units).encode(), f"{name}.dff")[0]


def talks(count, units=30):
    return [talk(f"talk{number}", units) for number in range(count)]


def talks_folder(folder, count=6):
    folder.mkdir()
    for number in range(count):
        (folder / f"talk{number}.dff").write_text(talk_text(f"talk{number}"))
    return folder
