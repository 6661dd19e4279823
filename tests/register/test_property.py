"""Random things are done to a register, and to a model of it made of plain lists."""

import random
from datetime import date, timedelta
from itertools import count

import numpy as np
import pytest

import ratingkit as rk
from ratingkit.register.rules import MovesApproved
from tests.register.keeping import ELO, HEADER, file

PLAYERS = ["Orlova", "Sokolov", "Lebedev", "Chizhova", "Galkin"]
RESULTS = ["1-0", "0-1", "½-½", "+-"]
STEPS = 36


def pair_in(games):
    return {name.removesuffix(" A.") for game in games.values() for name in game[:2]}


class Model:
    """`slots` has each file's versions. A game is known by its day, which no other game has."""

    def __init__(self, folder, seed):
        self.register, self.random = rk.Register(folder), random.Random(seed)
        self.book, self.slots, self.corrected, self.merged, self.approved = ELO, [], {}, False, {}
        self.days = self.random.sample([date(2026, 1, 1) + timedelta(n) for n in range(180)], 180)
        self.numbers, self.replaced, self.scratch = count(), {}, folder.parent

    def games(self):
        return {day: game for versions in self.slots for day, game in versions[-1][1].items()}

    def new_games(self, n):
        def name(player):
            return "Orlova A." if player == "Orlova" and self.random.random() < 0.5 else player

        pairs = (map(name, self.random.sample(PLAYERS, 2)) for _ in range(n))
        return {self.days.pop(): (*pair, self.random.choice(RESULTS)) for pair in pairs}

    def upload(self, games):
        return file(f"{next(self.numbers)}.csv", *(f"{day},,{','.join(game)}" for day, game in games.items()))

    def add(self):
        upload = self.upload(games := self.new_games(3))
        self.register.add(upload)
        self.slots.append([(upload.name, games, {})])

    def changed(self, old):
        """The games in another order, with one result changed, one game dropped and one added."""
        (changed, game), *rest = self.random.sample(list(old.items()), len(old))
        # The same pair on another day would be the dropped game, with its date put right.
        while pair_in(added := self.new_games(1)) == pair_in(dict(rest[:1])):
            self.days.insert(0, *added)
        return {changed: (*game[:2], self.random.choice(RESULTS)), **dict(rest[1:]), **added}

    def replace(self):
        versions = self.random.choice(self.slots)
        games = self.changed(versions[-1][1])
        upload = self.upload(games)
        self.accept(versions, games, upload, upload.name, replaces=versions[-1][0])

    def written_by_hand(self, name, games):
        (kept,) = (kept for kept in self.register.files if kept.name == name)
        (path := self.register.folder / kept.path).write_bytes(self.upload(games).content)
        return path

    def edit(self, change=None):
        """In the folder. The user then accepts the new version, sets it aside, or leaves it waiting."""
        versions = self.random.choice(self.slots)
        name, old, _ = versions[-1]
        games = (change or self.changed)(old)
        path = self.written_by_hand(name, games)
        self.check()
        if list(games.items()) == list(old.items()):
            return
        if self.random.random() < 0.6:
            self.accept(versions, games, path, name)
        elif self.random.random() < 0.5:
            self.register.set_aside(path)

    def sort(self):
        self.edit(lambda games: dict(reversed(games.items())))

    def rename_or_delete(self):
        inner = self.register.folder / "_register"
        for path in self.some([*self.register.folder.glob("*.csv"), *inner.glob("approved/*.zip")]):
            if path.suffix == ".csv" and self.random.random() < 0.5:
                path.unlink()
            else:
                path.rename(path.with_stem(f"renamed {next(self.numbers)}"))

    def some(self, paths):
        return self.random.sample(sorted(paths), min(2, len(paths)))

    def damage(self):
        path = self.register.folder / "_register" / "register.json"
        path.write_bytes(path.read_bytes()[: self.random.randrange(200)])

    def hand_over(self):
        backup = self.register.backup(self.scratch / "backup.zip")
        self.register = rk.Register.from_backup(backup, self.scratch / f"successor {next(self.numbers)}")

    def take_out_and_add_sorted(self):
        versions = self.random.choice(self.slots)
        name, games, _ = versions[-1]
        if len(versions) == 1:
            self.register.remove(name)
            self.register.add(upload := self.upload(dict(reversed(games.items()))))
            versions[0] = upload.name, dict(reversed(games.items())), {}

    def accept(self, versions, games, given, name, **choices):
        old = versions[-1][1]
        overruled = {
            day: result
            for day, result in self.corrected.items()
            if day in old and (day not in games or games[day][2] not in (old[day][2], result))
        }
        if overruled:
            with pytest.raises(rk.Question):
                self.register.add(given, **choices)
        self.register.add(given, stands="file", **choices)
        versions.append((name, games, overruled))
        self.corrected = {day: result for day, result in self.corrected.items() if day not in overruled}

    def remove(self):
        versions = self.random.choice(self.slots)
        if len(self.slots) + len(versions) > 2:
            name, _, overruled = versions.pop()
            self.register.remove(name)
            self.corrected = overruled | self.corrected
            self.slots = [slot for slot in self.slots if slot]

    def correct(self):
        day, (white, black, _) = self.random.choice(list(self.games().items()))
        self.corrected[day] = result = self.random.choice([*RESULTS, None])
        if result and self.random.random() < 0.5:
            white, black, result = black, white, result[::-1]
        self.register.correct(white, black, on=day, result=result, reason="Appeal")

    def merge(self):
        if self.merged:
            self.register.unmerge("Orlova A.")
            self.merged = False
        elif {"Orlova", "Orlova A."} <= {name for game in self.games().values() for name in game}:
            self.register.merge("Orlova A.", "Orlova")
            self.merged = True

    def amended(self):
        effective = self.random.choice([None, date(2026, self.random.randint(1, 7), 1)])
        return self.book.amend(effective, k=self.random.randint(10, 40))

    def adopt(self):
        self.book = self.amended()
        try:
            self.register.adopt(self.book)
        except MovesApproved:
            self.register.adopt(self.book, backdate=True)

    def propose(self):
        self.register.save_proposal(self.amended())

    def approve(self):
        last = max(self.approved, default=date(2026, 1, 1))
        day = self.random.choice([last + timedelta(20), last + timedelta(20), *self.approved])
        if self.plain(day):
            self.register.approve("Commission", day, decision=str(next(self.numbers)), confirm=True)
            self.replaced.setdefault(day, []).append(self.approved.get(day))
            self.approved[day] = self.plain(day)

    def annul(self):
        if day := max(self.approved, default=None):
            self.register.annul(day, reason=f"Slip {next(self.numbers)}")
            self.approved[day] = self.replaced[day].pop()
            self.approved = {day: figures for day, figures in self.approved.items() if figures}

    def reopen(self):
        self.register = rk.Register(self.register.folder)

    def plain(self, day):
        games = {on: (*game[:2], self.corrected.get(on, game[2])) for on, game in self.games().items()}
        text = HEADER + "".join(f"{on},,{','.join(game)}\n" for on, game in games.items() if game[2])
        history = rk.read_history(text.replace("Orlova A.", "Orlova") if self.merged else text)
        return rk.replay(history, self.book, day).ratings.set_index("player")["rating"].to_dict()

    def check(self):
        day = date(2027, 12, 31)
        table = self.register.changes(day).set_index("player")
        assert table["rating"].to_dict() == pytest.approx(self.plain(day))
        assert np.allclose(table["previous"] + table["correction"] + table["change"], table["rating"])
        if self.approved:
            last = max(self.approved)
            then = self.plain(last)
            for player, row in table.iterrows():
                merged = self.approved[last].get("Orlova A.") if self.merged and player == "Orlova" else None
                assert row["previous"] == pytest.approx(self.approved[last].get(player, merged or 1500))
                assert row["previous"] + row["correction"] == pytest.approx(then.get(player, 1500))


ACTIONS = [
    *("add", "replace", "remove", "correct", "correct", "correct", "merge", "adopt", "propose", "approve", "approve"),
    *("reopen", "edit", "sort", "rename_or_delete", "damage", "annul", "hand_over", "take_out_and_add_sorted"),
]


@pytest.mark.parametrize("seed", range(6))
def test_a_register_is_always_a_plain_replay_of_what_should_count(seed, tmp_path):
    model = Model(tmp_path / "club", seed)
    for action in ["add", "add", *model.random.choices(ACTIONS, k=STEPS)]:
        getattr(model, action)()
        model.check()
        assert {approval.on for approval in model.register.approvals} == set(model.approved)
