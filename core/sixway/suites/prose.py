"""Compose English of an exact length, in which no two units share a content word.

A unit speaks in a *voice*, which is a set of sentence patterns. Each {slot} of a pattern is filled
from its word bank. Patterns hold only function words and slots, so a voice can speak many times on
one page. Openings have content words of their own, so each is used once a page.

The banks are about a small town whose people look after old things. Any verb suits any thing, and
any thing suits any place, so every draw makes sense. No word is in two banks. Editing a bank
rewords every page.
"""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from sixway.content.text import FUNCTION_WORDS

_SLOT = re.compile(r"\{(\w+)\}")
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_ENDING = 30
_ATTEMPTS = 200
_DRAWS = 400

_PHRASES = frozenset(["headline", "phrase", "dialogue"])
"""The voices in which one pattern makes the whole unit."""

_BANKS = {
    "person": """baker surveyor teacher curator mayor farmer librarian carpenter engineer nurse
        historian gardener sailor plumber architect tailor chemist builder caretaker butcher
        jeweller potter weaver printer florist grocer doctor dentist banker lawyer painter sculptor
        poet novelist singer drummer violinist dancer actor pilot captain porter driver mechanic
        welder mason roofer glazier joiner cobbler barber brewer miller shepherd forester ranger
        warden vicar judge clerk treasurer secretary councillor inspector collector dealer
        auctioneer archivist botanist geologist astronomer student apprentice volunteer neighbour
        tenant landlord innkeeper shopkeeper beekeeper blacksmith locksmith goldsmith electrician
        decorator designer translator tutor professor coach referee cyclist climber diver courier
        merchant trader cashier waiter chef midwife surgeon optician pharmacist organist conductor
        composer engraver upholsterer bookseller fishmonger lifeguard firefighter sheriff steward
        foreman manager director guide visitor""",
    "verb": """inspected repaired measured photographed painted cleaned sketched moved borrowed
        restored examined weighed polished delivered collected returned replaced ordered bought sold
        found kept donated displayed described catalogued labelled numbered wrapped packed unpacked
        lifted carried shifted rescued salvaged recovered checked tested studied filmed valued
        insured rented hired loaned reserved claimed identified noticed spotted discovered admired
        praised mentioned remembered recognised dusted washed scrubbed rinsed dried wiped mended
        patched adjusted altered rebuilt dismantled assembled stored sheltered covered uncovered
        secured guarded loaded unloaded fetched hauled dragged shipped exchanged swapped purchased
        acquired inherited selected picked requested registered recorded listed exhibited unveiled
        presented brought offered advertised auctioned repainted refitted renovated reinforced
        protected preserved retrieved removed installed positioned placed dropped scratched damaged
        abandoned misplaced located traced approved accepted""",
    "adjective": """old new heavy small large narrow broad tall plain ornate dusty faded battered
        broken cracked crooked sturdy fragile elegant simple rare famous curious unusual ancient
        antique modern handsome shabby spare original second third largest smallest oldest newest
        finest cheapest green blue red yellow black white grey brown purple orange golden silver
        crimson scarlet pale dark bright shiny dull muddy grimy sooty stained chipped dented worn
        weathered splendid humble modest grand tiny huge bulky compact slender massive delicate
        precious valuable costly ordinary familiar peculiar strange odd charming graceful clumsy
        awkward handmade foreign local Victorian Dutch French Italian Spanish Danish Swedish Swiss
        Scottish Welsh Irish Belgian forgotten neglected missing beloved favourite treasured
        unfinished unwanted colourful striped spotless remarkable impressive enormous miniature""",
    "thing": """clock lantern boat cart piano bench cabinet mirror bell anchor barrel basket bicycle
        canoe chest compass cradle desk drum easel engine fiddle flute gate globe hammer harp helmet
        kettle ladder lamp loom mast organ oven plough pump radio saddle sledge statue stool stove
        telescope trumpet trunk typewriter vase wagon wardrobe wheel whistle anvil armchair banjo
        barometer bookcase bucket camera candlestick carriage cauldron cello chandelier churn
        clarinet crate cupboard dinghy dresser fountain frame furnace gramophone guitar hamper jug
        kayak lathe lectern mandolin microscope motor oar paddle pedestal plaque projector pulley
        rudder scooter sextant shield shovel sideboard signpost sofa spade suitcase sundial tankard
        teapot telephone tractor trailer tray tricycle tripod trolley trophy trough tuba urn
        weathervane wheelbarrow winch workbench accordion bathtub beehive birdcage boiler bugle
        casket chair door generator""",
    "place": """harbour market library school chapel station museum mill bridge quay orchard meadow
        square theatre hospital college castle abbey cottage barn stable bakery brewery dairy
        factory foundry gallery garage garden hotel inn lighthouse lodge manor marina nursery
        observatory palace park pavilion pier prison quarry reservoir river lake canal beach cliff
        forest farm vineyard warehouse windmill workshop academy airfield arcade arena barracks
        boathouse cafe campsite cathedral cemetery cinema clinic courthouse courtyard crossroads
        depot dock embassy estate fairground ferry fort gatehouse greenhouse guildhall gymnasium
        hangar hostel jetty junction laundry mansion monastery paddock playground pond priory
        racecourse rectory restaurant sawmill shipyard smithy stadium studio tannery tavern terrace
        tower tunnel university viaduct villa village waterfall weir wharf zoo aquarium bandstand
        boatyard""",
    "time": """January February March April June July August September October November December
        Monday Tuesday Wednesday Thursday Friday Saturday Sunday spring summer autumn winter Easter
        Christmas midsummer noon midnight dawn dusk sunrise sunset breakfast lunch supper nightfall
        daybreak yesterday lunchtime teatime midday""",
    "said": """said explained added reported recalled admitted insisted confirmed agreed wrote noted
        argued claims says believes thinks suspects remarked announced revealed suggested stressed
        observed learned heard knew realised assumed guessed declared""",
    "mood": """glad surprised pleased relieved proud delighted worried puzzled amused astonished
        annoyed grateful happy sorry anxious thrilled startled amazed upset cheerful nervous content
        doubtful excited impressed disappointed satisfied uneasy intrigued baffled""",
}

BANKS: dict[str, tuple[str, ...]] = {name: tuple(words.split()) for name, words in _BANKS.items()}


class Voice(NamedTuple):
    """The sentences from which one kind of unit is composed."""

    patterns: tuple[str, ...]
    openings: tuple[str, ...] = ()
    """The first of these that fits, and whose words are free, starts the unit where it can."""


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.strip().splitlines())


_STORY = _lines("""
    The {person} {verb} the {adjective} {thing} at the {place}.
    The {person} {said} that the {thing} had been {verb} near the {place}.
    Before {time}, the {person} had already {verb} the {adjective} {thing}.
    The {adjective} {thing} from the {place} has now been {verb} by the {person}.
    Nobody at the {place} had {verb} the {thing} until the {person} did so.
    When the {person} {verb} the {thing}, everyone at the {place} was {mood}.
    Although the {thing} is {adjective}, it will be {verb} at the {place} before {time}.
    The {person} was {mood}, because the {adjective} {thing} had never been {verb}.
    It was the {person} who {verb} the {thing} behind the {place}.
    The {thing} was {verb} outside the {place}, where the {person} had {verb} another.
    Since {time}, the {adjective} {thing} has been with the {person} at the {place}.
    If the {thing} cannot be {verb} at the {place}, the {person} will have it {verb} here.
    The {person} from the {place} has {verb} the {adjective} {thing} more than once.
    There is still no {thing} at the {place}, so the {person} has {verb} one.
    The {person} {verb} the {thing}.
    The {adjective} {thing} was {verb} too.
    The {thing} is still at the {place}.
    The {person} was {mood}.
""")
_READER = _lines("""
    I {verb} the same {thing} at the {place}, and I was very {mood} with it.
    Has anyone here {verb} the {adjective} {thing} near the {place}?
    Our {person} {said} that the {thing} should have been {verb} before {time}.
    I am {mood} that the {person} has {verb} the {thing} after all.
    We had our own {adjective} {thing} {verb} by the {person} from the {place}.
    Why was the {thing} at the {place} never {verb}?
    My {person} has {verb} the {adjective} {thing} too.
    I have {verb} my {thing} too.
""")
_PITCH = _lines("""
    You too can have your {adjective} {thing} {verb} by our {person}.
    Our {person} will be at the {place} until {time}, just for you.
    You will be {mood} when you have had your {thing} {verb} with us.
    You can have your {thing} {verb} at our {place}.
    We have {verb} every {thing} at the {place} for you.
    The {adjective} {thing} could be yours.
    Our {person} is here for you.
""")
_TERMS = _lines("""
    Nothing here may be {verb} unless our {person} has {verb} it for you.
    Any {thing} that you have {verb} through us is yours, and not that of our {person}.
    We are at the {place} until {time}, and our {person} is always there.
    Everything here has been {verb} by our own {person}.
    You can have this {verb} for you at the {place}.
    All of this is {verb} by our {person}.
    Our {person} is at the {place}.
""")

VOICES = {
    "story": Voice(_STORY),
    "reader": Voice(_READER),
    "promo": Voice(
        _PITCH,
        _lines("""
            Subscribe to our newsletter and get the best of our stories every week.
            Join us today for half the price.
            Sign up now.
        """),
    ),
    "ad": Voice(_PITCH, ("Save on everything in our big sale.", "Shop with us.")),
    # No full stop inside, so that a unit can have none at all.
    "slogan": Voice(tuple(f"{pattern[:-1]}!" for pattern in _PITCH)),
    "about": Voice(
        _STORY,
        _lines("""
            This paper has been published by the same family for over a century.
            Our editor writes about the town and its people.
        """),
    ),
    "footer": Voice(_TERMS, ("Copyright is held by the publisher, with all rights.",)),
    "consent": Voice(
        _TERMS,
        _lines("""
            We use cookies to remember who you are and to make this site work as it should.
            Our partners may process your personal data, unless you object to it below.
            Some trackers are necessary, and these cannot be switched off in our systems.
            Others count visits, so that we can see which of our sections are most popular.
            Advertisers may build a profile of your interests and share it with other firms.
            You can withdraw your consent whenever you like, under the privacy settings.
        """),
    ),
    "dialogue": Voice(
        _lines("""
            “My {thing}!”
            “The {person}?”
            “It is {adjective}.”
            “Who {verb} it?”
            “At the {place}.”
            “Not the {thing}!”
        """)
    ),
    # The rest are phrases: one pattern makes the whole unit.
    "headline": Voice(
        _lines("""
            Why the {person} {verb} the {adjective} {thing}
            How the {thing} at the {place} was {verb}
            The {person} and the {adjective} {thing}
            The {thing} of the {place}
            The {adjective} {thing}
        """)
    ),
    "phrase": Voice(
        _lines("""
            The {thing}
            At the {place}
            By the {person}
            The {adjective} {thing}
            With the {person} at the {place}
        """)
    ),
}


class Writer:
    """Writes the units of one page. The same seed and calls give the same text."""

    def __init__(self, seed: str, reserved: str = "") -> None:
        self._random = random.Random(seed)
        self._taken = content_words(reserved)

    def write(self, length: int, voice: str) -> str:
        """Return text of exactly `length` characters, and take its content words out of use."""
        for attempt in range(_ATTEMPTS):
            if text := self._attempt(length, voice, with_opening=attempt < _ATTEMPTS // 10):
                self._taken |= content_words(text)
                return text
        raise ValueError(f"The free words make no {voice} text of {length} characters.")

    def _attempt(self, length: int, voice: str, with_opening: bool) -> str | None:
        """Draw sentences until one ends just at the length, or return None if none does."""
        patterns, openings = VOICES[voice]
        sentences = [
            opening
            for opening in openings
            if with_opening
            and len(opening) + _SHORTEST_ENDING < length
            and self._taken.isdisjoint(content_words(opening))
        ][:1]
        recent: list[str] = []
        free = self._free_words(sentences)
        for _ in range(_DRAWS):
            room = length - sum(len(sentence) + 1 for sentence in sentences)
            pattern = self._pick([p for p in patterns if p not in recent])
            sentence = self._fill(pattern, free)
            if sentence is None:
                continue
            if len(sentence) == room:
                return " ".join([*sentences, sentence])
            if voice not in _PHRASES and len(sentence) + _SHORTEST_ENDING < room:
                sentences.append(sentence)
                recent = [*recent, pattern][-(len(patterns) // 2) :]
                free = self._free_words(sentences)
        return None

    def _free_words(self, sentences: list[str]) -> dict[str, list[str]]:
        """Return each bank's words that neither the page nor these sentences have used."""
        used = self._taken | content_words(" ".join(sentences))
        return {slot: [w for w in bank if w.lower() not in used] for slot, bank in BANKS.items()}

    def _fill(self, pattern: str, free: dict[str, list[str]]) -> str | None:
        """Fill a pattern's slots, or return None if a bank is empty or a word came up twice."""
        parts = _SLOT.split(pattern)
        slots = parts[1::2]
        if not all(free[slot] for slot in slots):
            return None
        words = [self._pick(free[slot]) for slot in slots]
        parts[1::2] = words
        return "".join(parts) if len(set(words)) == len(words) else None

    def _pick(self, choices: Sequence[str]) -> str:
        # random() is the one method whose sequence Python promises to keep between versions.
        return choices[int(self._random.random() * len(choices))]


def content_words(text: str) -> set[str]:
    """Return a text's distinct words in lower case, without the function words."""
    return set(_WORD.findall(text.lower())) - FUNCTION_WORDS
