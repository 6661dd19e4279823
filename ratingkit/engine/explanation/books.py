"""Each system's lines in words: a heading's parts, and the steps under it."""

from collections.abc import Callable
from typing import Any

from ratingkit.books.backgammon import replay as backgammon
from ratingkit.books.capital import replay as capital
from ratingkit.books.elo import replay as elo
from ratingkit.books.fibs import replay as fibs
from ratingkit.books.fide import clauses, monthly
from ratingkit.books.glicko2 import replay as glicko2
from ratingkit.books.league import games as league
from ratingkit.books.league import prizes
from ratingkit.days import day_date
from ratingkit.engine import journal
from ratingkit.engine.engine import Converted
from ratingkit.engine.explanation.steps import (
    Line,
    Step,
    change_step,
    expectation_step,
    figures,
    gap_step,
    joined,
    printed_step,
    rating_step,
)
from ratingkit.rules import Conversion
from ratingkit.rules.differences import conversion_formula
from ratingkit.text.headings import WORDS
from ratingkit.text.language import counted, msg

Worded = tuple[list[Any], list[Step]]


def _games(count: float) -> Any:
    return counted("{n:,} game", "{n:,} games", int(count))


def _elo_game(line: Line) -> Worded:
    game, rules = line.working(elo.Game), line.rules
    steps = [
        *printed_step(line, game.own, game.opponent),
        *gap_step(line, game.own, game.opponent, game.gap, game.advantage),
    ]
    steps.append(expectation_step(line, game.gap, game.expected))
    keys: tuple[str, ...] = ("k",)
    if rules["k_new"] is not None and game.k == rules["k_new"] * rules["k_scale"]:
        steps.append(Step("K", msg("{k}, as a new player", k=game.k), ("k_new", "new_games")))
        keys = ()
    elif rules["k_bands"]:
        steps.append(Step("K", msg("{k}, by the rating", k=game.k), ("k_bands",)))
        keys = ()
    if rules["margin"] != "none":
        margin = figures("{a}:{b}", a=line.cell("score1"), b=line.cell("score2"))
        effect = (
            msg("K is multiplied by {factor}", factor=game.factor)
            if rules["margin"] == "log"
            else msg("a share of {score}", score=game.score)
        )
        steps.append(Step(msg("Margin"), joined(margin, effect), ("margin", "margin_base", "margin_slope")))
    k = game.k if game.factor == 1 else figures("{k} × {factor}", k=game.k, factor=game.factor)
    return line.game_heading(), [*steps, change_step(line, k, game.score, game.expected, game.members, keys)]


def _duel(line: Line) -> Worded:
    duel = line.working(league.Duel)
    gap = duel.own - duel.opponent
    steps = [*printed_step(line, duel.own, duel.opponent), *gap_step(line, duel.own, duel.opponent, gap)]
    keys = ("k",) if line.cell("played") else ("k", "notice_hours")
    steps += [
        expectation_step(line, gap, duel.expected),
        change_step(line, duel.k, duel.score, duel.expected, duel.members, keys),
    ]
    return line.game_heading(), steps


def _round_robin(line: Line) -> Worded:
    event = line.working(league.RoundRobin)
    score = figures("{points} / {games}", points=event.points, games=event.games)
    steps = [
        Step(msg("Participants' average"), figures("{average}", average=event.average)),
        *gap_step(line, event.own, event.average, event.own - event.average),
        expectation_step(line, event.own - event.average, event.expected, "round_robin_expectation"),
        change_step(line, event.k, score, event.expected, keys=("k", "round_robin")),
    ]
    return [line.date, line.cell("event"), joined(WORDS["round-robin"], _games(event.games))], steps


def _prize(line: Line) -> Worded:
    prize = line.working(prizes.Prize)
    source: Any = msg("carried through the reform")
    if prize.source == prizes.WON:
        source = line.cell("event")
    elif prize.source == prizes.AWARDED:
        reasons = line.engine.history.awards.get("reason")
        source = reasons.iloc[line.row] if reasons is not None and reasons.notna().iloc[line.row] else msg("an award")
    if line.kind == journal.EXPIRY:
        value = msg("{change:+}, held since {day}", change=line.change, day=day_date(prize.earned))
        step = Step(msg("Prize points"), value, ("carry" if prize.source == prizes.CARRIED else "prize_years",))
        return [line.date, msg("Prize expires"), source], [step]
    value, keys = figures("{change:+}", change=line.change), ()
    if prize.source == prizes.WON:
        value = msg(
            "round {round} of {final} passed: {base} × {growth}^{power} = {change:+}",
            round=prize.round,
            final=prize.final,
            base=prize.base,
            growth=line.rules["prize_growth"],
            power=min(prize.round, prize.final - 1),
            change=line.change,
        )
        keys = ("prize_bases", "bracket")  # type: ignore[assignment]
    steps = [
        Step(msg("Prize points"), value, keys),
        Step(msg("Gone on"), figures("{day}", day=day_date(prize.gone)), ("prize_years",)),
    ]
    return [line.date, msg("Prize"), source], steps


def _league_reform(line: Line) -> Worded:
    if line.row != -2:
        return conversion(line)
    reform, base = line.working(prizes.Reform), line.rules["reform_base"]
    elo_part = figures(
        "{base} + ({old} − {base}) / {divisor} → {elo}",
        base=base,
        old=reform.old_rating,
        divisor=line.rules["reform_divisor"],
        elo=reform.elo,
    )
    prize = figures(
        "{old} − {elo} − {prizes} = {prize}",
        old=reform.old_rating,
        elo=reform.elo,
        prizes=reform.old_prizes,
        prize=reform.prize,
    )
    total = figures("{old} → {new}({elo})", old=reform.old_rating, new=reform.elo + reform.prize, elo=reform.elo)
    steps = [
        Step(msg("Elo"), elo_part, ("reform_divisor",)),
        Step(msg("Prize points"), prize, ("reform_date",)),
        Step(msg("Rating"), total),
    ]
    if reform.awarded:
        steps.append(Step(msg("Of these, awards"), figures("{points}", points=reform.awarded)))
    return [line.date, msg("The reform")], steps


def _backgammon_event(line: Line) -> Worded:
    event = line.working(backgammon.Event)
    template = "{games} × {percent}%" if not event.cycles else "{players} × {percent}% − {half}"
    template = "{cycles} × (" + template + ")" if event.cycles > 1 else template
    expected = figures(
        template + " = {expected}", percent=100 * event.share, players=event.participants, half=0.5, **event._asdict()
    )
    steps = [
        Step(
            msg("Participants' average") if event.cycles else msg("Opponents' average"),
            figures("{average}", average=event.average),
            ("participants",),
        ),
        *gap_step(line, event.own, event.average, event.own - event.average),
        expectation_step(line, event.own - event.average, event.share, label=msg("Expected share")),
        Step(msg("Expected"), expected, ("expectation", *["round_robin"] * bool(event.cycles))),
    ]
    if event.reliability:
        steps.append(
            Step(msg("Reliability points"), figures("{points:+}", points=event.reliability), ("reliability_points",))
        )
    heading = [
        line.date,
        line.cell("event"),
        joined(WORDS["round-robin" if event.cycles else "swiss"], _games(event.games)),
    ]
    return heading, [*steps, change_step(line, event.k, event.points, event.expected)]


def _decay(line: Line) -> Worded:
    decay, rules = line.working(backgammon.Decay), line.rules
    shortfall = figures(
        "{quota} − {earned} = {shortfall}", quota=rules["yearly_quota"], earned=decay.earned, shortfall=decay.shortfall
    )
    change = msg("{change:+}, and never below {floor}", change=line.change, floor=rules["decay_floor"])
    steps = [Step(msg("Shortfall"), shortfall, ("yearly_quota", "reliability_points", "decay_from"))]
    if rules["decay_share"] != 1 or rules["decay_limit"] is not None:
        value = msg(
            "{share} of it, at most {limit}",
            share=rules["decay_share"],
            limit=rules["decay_limit"] if rules["decay_limit"] is not None else "∞",
        )
        steps.append(Step(msg("Charged"), value, ("decay_share",)))
    steps += [Step(msg("Change"), change, ("decay_floor",)), rating_step(decay.before, decay.before + line.change)]
    return [line.date, msg("Year-end decay")], steps


def _capital_game(line: Line) -> Worded:
    game = line.working(capital.Game)
    template = "({own} − {opponent})" + " / ({own} + {opponent}) × {largest}" * bool(game.scaled)
    value = figures(
        "{factor} × " * (game.factor != 1) + template + " = {change:+}", change=line.change, **game._asdict()
    )
    steps = [Step(msg("Largest game so far"), figures("{largest}", largest=game.largest))] * bool(game.scaled)
    steps += [Step(msg("Change"), value, ("scaled", "factor")), rating_step(game.before, game.before + line.change)]
    return line.game_heading(), steps


def _rescaling(line: Line) -> Worded:
    scale = line.working(capital.Rescaling)
    value = figures("{shares} × ({new} − {old}) = {change:+}", change=line.change, **scale._asdict())
    steps = [rating_step(scale.old, scale.new, msg("Largest game so far")), Step(msg("Change"), value, ("scaled",))]
    return [line.date, msg("Earlier games rescaled")], [*steps, rating_step(scale.before, scale.before + line.change)]


def _fide_game(line: Line) -> Worded:
    game = line.working(monthly.Game)
    why, keys = {
        clauses.TOP: (msg("{k}, as a top player", k=game.full_k), ("k_top", "top_from")),
        clauses.JUNIOR: (msg("{k}, as a junior", k=game.full_k), ("k_junior", "k")),
        clauses.NEW: (msg("{k}, as a new player", k=game.full_k), ("k_new", "k")),
        clauses.USUAL: (figures("{k}", k=game.full_k), ("k", "new_games", "junior_age")),
    }[int(game.case)]
    limit = (
        msg("cut to ⌊{limit} / {games}⌋ = {k}", limit=line.rules["k_limit"], games=game.games, k=game.k)
        if game.k != game.full_k
        else None
    )
    steps = [*printed_step(line, game.own, game.opponent), *gap_step(line, game.own, game.opponent, game.gap)]
    steps += [expectation_step(line, game.gap, game.expected), Step("K", joined(why, limit), keys)]
    return line.game_heading(), [*steps, change_step(line, game.k, game.score, game.expected, keys=())]


def _pooled(line: Line) -> Worded:
    part = line.working(monthly.Pooled)
    value = msg(
        "{points} of {games}, against an average of {average}", average=part.opponents / part.games, **part._asdict()
    )
    fate = (
        msg("dropped: a first event with no points") if part.fate == monthly.DROPPED else msg("kept for a first rating")
    )
    return [line.date, line.cell("event")], [
        Step(msg("Against rated players"), joined(value, fate), ("pool_lists", "first_event"))
    ]


def _first_rating(line: Line) -> Worded:
    first, rules = line.working(clauses.FirstRating), line.rules
    known = {**first._asdict(), "added": rules["first_opponent"], "halves": first.draws / 2}
    average = "({opponents} + {draws} × {added}) / ({games} + {draws})" if first.draws else "{opponents} / {games}"
    score = "({points} + {halves}) / ({games} + {draws})" if first.draws else "{points} / {games}"
    stepped = rules["first_step"] is not None and 2 * first.points >= first.games
    steps = [
        Step(msg("Opponents' average"), figures(average + " = {average}", **known), ("first_draws",)),
        Step(msg("Score"), figures(score + " → {percent}%", **known)),
        Step(msg("Difference"), figures("{dp:+}", **known), ("first_step" if stepped else "dp_table",)),
        Step(msg("Rating"), figures("{average} {dp:+} → {rating}", **known), ("first_limit",)),
    ]
    if not line.change:
        steps.append(Step(msg("Not published"), msg("under the floor of {floor}", floor=rules["floor"]), ("floor",)))
    return [line.date, msg("First rating"), _games(first.games)], steps


def _fibs_match(line: Line) -> Worded:
    match = line.working(fibs.Match)
    gap = match.own - match.opponent
    expected = figures(
        "1 / (1 + 10^({against} × √{length} / {scale})) = {expected}",
        against=-gap,
        scale=line.rules["scale"],
        **match._asdict(),
    )
    steps = [*gap_step(line, match.own, match.opponent, gap), Step(msg("Expected"), expected, ("scale",))]
    steps.append(
        Step(msg("Multiplier"), msg("{boost}, at an experience of {experience}", **match._asdict()), ("boost",))
    )
    k = figures("{k} × √{length} × {boost}", **match._asdict())
    return line.game_heading(), [*steps, change_step(line, k, match.score, match.expected)]


def _glicko_month(line: Line) -> Worded:
    month = line.working(glicko2.Month)
    change = figures(
        "{new_rd}² / {unit} × {surprise} = {change:+}", unit=glicko2.UNIT, change=line.change, **month._asdict()
    )
    steps = [
        Step(msg("Points"), msg("{points}, where {expected} were expected", **month._asdict())),
        Step(msg("Weighted surplus"), figures("Σ g × (s − E) = {surprise:+}", **month._asdict())),
        Step(msg("Volatility"), figures("{volatility:.5f}", **month._asdict()), ("tau",)),
        Step("RD", figures("{rd} → {new_rd}", **month._asdict()), ("rd",)),
        Step(msg("Change"), change),
    ]
    return [line.date, _games(month.games)], steps


def conversion(line: Line) -> Worded:
    done = line.working(Converted)
    formula = conversion_formula(Conversion(day_date(line.day), done.shift, done.factor, done.below, done.share))
    return [line.date, msg("One-off conversion")], [
        Step(msg("Rule"), formula, ("conversion_share",)),
        rating_step(done.before, done.after),
    ]


def plain_step(line: Line) -> Worded:
    """A line that takes the rating from one figure to another, for a reason that its name gives."""
    step, rules = line.working(journal.Step), line.rules
    own = line.kind - len(journal.KINDS)
    heading, keys = (
        (line.engine.book.adjustments[own].name, ())
        if own >= 0
        else {
            journal.FLOOR: (msg("Raised to the floor"), ("floor",)),
            journal.SEASON: (
                msg("New season: {share} of the way back to the mean", share=rules.get("season_return")),
                ("season_return", "season_mean"),
            ),
            journal.DECISION: (msg("Decision of the commission"), ()),
            journal.UNRATED: (
                msg("Under the floor of {floor}: the rating is lost", floor=rules.get("floor")),
                ("floor",),
            ),
            journal.ENTRY: (msg("Enters the list"), ("quick_entry",)),
        }[line.kind]
    )
    label = msg("Elo") if line.engine.book.system == "league" else ""
    return [line.date, heading], [rating_step(step.before, step.after, label)._replace(keys=keys)]


WORDINGS: dict[str, dict[int, Callable[[Line], Worded]]] = {
    "elo": {journal.GAME: _elo_game},
    "league": {
        journal.GAME: _duel,
        journal.EVENT: _round_robin,
        journal.PRIZE: _prize,
        journal.EXPIRY: _prize,
        journal.CONVERSION: _league_reform,
    },
    "backgammon": {journal.EVENT: _backgammon_event, journal.DECAY: _decay},
    "capital": {journal.GAME: _capital_game, journal.RESCALING: _rescaling},
    "fide": {journal.GAME: _fide_game, journal.POOL: _pooled, journal.FIRST_RATING: _first_rating},
    "fibs": {journal.GAME: _fibs_match},
    "glicko2": {journal.EVENT: _glicko_month},
}
