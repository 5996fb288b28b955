"""Write the text of many notes at once, as arrays of piece numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from icdbench.datasets.synthetic.lexicon import Form, Lexicon, Mention
from icdbench.datasets.synthetic.people import is_first
from icdbench.datasets.synthetic.topics import Topics

WORDS_PER_CHUNK = 1_000_000
FREE = -1  # in place of a piece: a sentence of freely drawn words
SHORTEST, LONGEST = 4, 14  # words in a free sentence
STOCK_SHARE = 0.3
COMMA_SHARE, LINE_END_SHARE = 0.06, 0.3
# Each patient keeps returning to a few uncommon words, which say nothing of the codes.
HABIT_SHARE, HABIT_WORDS, COMMON_MASS = 0.07, 24, 0.7
REWRITTEN_SHARE = 0.12  # of a note that is copied forward
DUPLICATE_SHARE = 0.01
# How the sentences about a condition that the patient has are worded.
WORDING = {Mention.AFFIRMED: 0.42, Mention.CLUE: 0.48, Mention.HISTORY: 0.1}
# The part of a note, from 0 to 1, where each kind of mention falls.
PLACES = {
    Mention.AFFIRMED: (0, 1),
    Mention.CLUE: (0.5, 1),
    Mention.NEGATED: (0, 0.66),
    Mention.HISTORY: (0, 0.33),
    Mention.FAMILY: (0, 0.33),
    Mention.SUSPECTED: (0.66, 1),
}


@dataclass(frozen=True)
class Notes:
    """One row per note to write, by ascending stay, oldest first.

    `words` is the length to aim at. A `copied` note is an edit of the one before it.
    """

    patient: np.ndarray
    stay: np.ndarray
    words: np.ndarray
    copied: np.ndarray


def draw_lengths(rng: np.random.Generator, relative: np.ndarray, mean: float) -> np.ndarray:
    """Log-normal lengths around the given relative sizes, with the given mean."""
    lengths = relative * rng.lognormal(0, 0.4, len(relative))
    return lengths * mean / lengths.mean()


def write_notes(
    rng: np.random.Generator, lexicon: Lexicon, notes: Notes, topics: Topics
) -> Iterator[tuple[np.ndarray, pa.Array]]:
    """The rows and texts of the notes, a chunk at a time."""
    opens_stay = is_first(notes.stay)
    emphasis = notes.words / notes.words.mean()
    habits = rng.random(notes.patient.max() + 1)
    chunk = np.cumsum(notes.words) // WORDS_PER_CHUNK
    for rows in np.split(np.arange(len(chunk)), np.flatnonzero(is_first(chunk))[1:]):
        follows = ~is_first(notes.stay[rows])
        copied = notes.copied[rows] & follows
        fresh = np.where(copied, REWRITTEN_SHARE, 1)
        mentions = _mentions(
            rng, lexicon, topics, notes.stay[rows], emphasis[rows] * fresh, opens_stay[rows]
        )
        note, place, piece = _fill(rng, lexicon, mentions, notes.words[rows] * fresh, ~copied)
        pool, sizes = _spell(rng, lexicon, piece, habits[notes.patient[rows]][note])
        sentence, note = _copy_forward(rng, note, place, copied)
        _, spelt = _ranges((np.cumsum(sizes) - sizes)[sentence], sizes[sentence])
        per_note = np.bincount(note, sizes[sentence], len(rows)).astype(int)
        texts = _join(lexicon.pieces.take(pool[spelt]), per_note)
        duplicate = follows & (rng.random(len(rows)) < DUPLICATE_SHARE)
        yield rows, texts.take(_latest(~duplicate))


Sentences = tuple[np.ndarray, np.ndarray, np.ndarray]  # note, place within it, piece


def _mentions(
    rng: np.random.Generator,
    lexicon: Lexicon,
    topics: Topics,
    stay: np.ndarray,
    emphasis: np.ndarray,
    opens_stay: np.ndarray,
) -> Sentences:
    start = np.searchsorted(topics.stay, stay)
    note, topic = _ranges(start, np.searchsorted(topics.stay, stay, "right") - start)
    promised = topics.certain[topic] & opens_stay[note]
    counts = np.maximum(rng.poisson(topics.rate[topic] * emphasis[note]), promised)
    pair = np.repeat(np.arange(len(topic)), counts)
    kind = topics.kind[topic[pair]]
    reworded = (kind == Mention.AFFIRMED) & ~(promised[pair] & is_first(pair))
    kind[reworded] = rng.choice(list(WORDING), reworded.sum(), p=list(WORDING.values()))
    low, high = np.array([PLACES[mention] for mention in Mention])[kind].T
    pieces = lexicon.mentions(rng, topics.condition[topic[pair]], kind)
    return note[pair], rng.uniform(low, high), pieces


def _fill(
    rng: np.random.Generator,
    lexicon: Lexicon,
    mentions: Sentences,
    words: np.ndarray,
    headed: np.ndarray,
) -> Sentences:
    """Add headings, then stock and free sentences up to each note's length."""
    parts = len(lexicon.headings)
    part = np.tile(np.arange(parts), headed.sum())
    headings = np.repeat(np.flatnonzero(headed), parts), part / parts, lexicon.headings[part]

    used = np.bincount(mentions[0], lexicon.word_count[mentions[2]], len(words))
    left = words - used - headed * lexicon.word_count[lexicon.headings].sum()
    usual = (
        STOCK_SHARE * lexicon.word_count[lexicon.stock].mean()
        + (1 - STOCK_SHARE) * (SHORTEST + LONGEST) / 2
    )
    counts = np.maximum(left / usual + rng.random(len(words)), 1).astype(int)
    note = np.repeat(np.arange(len(words)), counts)
    piece = np.where(
        rng.random(len(note)) < STOCK_SHARE, rng.choice(lexicon.stock, len(note)), FREE
    )
    filler = note, rng.random(len(note)), piece
    note, place, piece = map(np.concatenate, zip(headings, mentions, filler, strict=True))
    order = np.argsort(note, kind="stable")
    return note[order], place[order], piece[order]


def _spell(
    rng: np.random.Generator, lexicon: Lexicon, piece: np.ndarray, habit: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pieces of all sentences end to end, and how many each sentence has."""
    free = piece == FREE
    sizes = np.where(free, rng.integers(SHORTEST, LONGEST + 1, len(piece)), 1)
    ends = np.cumsum(sizes)
    starts = ends - sizes
    quantiles = rng.random(ends[-1])
    habitual = rng.integers(0, ends[-1], int(HABIT_SHARE * ends[-1]))
    # Multiples of one number per patient, modulo 1, are that patient's own fixed points.
    own = np.repeat(habit, sizes)[habitual] * 997 * rng.integers(1, HABIT_WORDS + 1, len(habitual))
    quantiles[habitual] = COMMON_MASS + (1 - COMMON_MASS) * (own % 1)

    form = np.full(ends[-1], Form.INNER, np.int32)
    form[rng.integers(0, ends[-1], int(COMMA_SHARE * ends[-1]))] = Form.COMMA
    form[starts] = Form.FIRST
    form[ends - 1] = np.where(rng.random(len(ends)) < LINE_END_SHARE, Form.LINE_END, Form.LAST)
    pool = lexicon.words_at(quantiles) + form * lexicon.n_words
    pool[starts[~free]] = piece[~free]
    return pool, sizes


def _copy_forward(
    rng: np.random.Generator, note: np.ndarray, place: np.ndarray, copied: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sentences in reading order and their notes, with copies inheriting from their originals."""
    copies = np.flatnonzero(copied)
    counts = np.bincount(note, minlength=len(copied))
    original = _latest(~copied)[copies]
    copy, inherited = _ranges((np.cumsum(counts) - counts)[original], counts[original])
    kept = rng.random(len(inherited)) >= REWRITTEN_SHARE
    sentence = np.append(np.arange(len(note)), inherited[kept])
    note = np.append(note, copies[copy[kept]])
    order = np.argsort(2 * note + place[sentence], kind="stable")
    return sentence[order], note[order]


def _latest(mask: np.ndarray) -> np.ndarray:
    """For each row, the last row up to it where the mask holds."""
    return np.maximum.accumulate(np.where(mask, np.arange(len(mask)), 0))


def _ranges(starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Many `arange`s end to end: which range each value is from, and the value."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(sizes) + sizes)[owner]


def _join(pieces: pa.Array, per_text: np.ndarray) -> pa.Array:
    """Join runs of strings without copying: they already lie end to end in Arrow's buffer."""
    _, offsets, characters = pieces.buffers()
    bounds = np.frombuffer(offsets, np.int32)[np.append(0, np.cumsum(per_text))]
    return pa.StringArray.from_buffers(len(per_text), pa.py_buffer(bounds), characters)
