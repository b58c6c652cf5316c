"""The text that the sample language model learns from. It is made up here, so it may be shared."""

import random

NAMES = [
    "Anna",
    "Ben",
    "Clara",
    "David",
    "Emma",
    "Felix",
    "Grace",
    "Hugo",
    "Iris",
    "Jack",
    "Kate",
    "Leo",
    "Maya",
    "Noah",
    "Olga",
    "Paul",
    "Rosa",
    "Sam",
    "Tina",
    "Victor",
    "Zoe",
]
PLACES = ["park", "market", "school", "beach", "garden", "station", "library", "river", "farm", "museum"]
THINGS = ["ball", "book", "key", "apple", "letter", "cup", "hat", "map", "flower", "drum"]
COLOURS = ["red", "blue", "green", "yellow", "white", "black"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
# A country, its capital and its language.
COUNTRIES = [
    line.split()
    for line in [
        "France Paris French",
        "Italy Rome Italian",
        "Spain Madrid Spanish",
        "Germany Berlin German",
        "Japan Tokyo Japanese",
        "Greece Athens Greek",
        "Poland Warsaw Polish",
        "Norway Oslo Norwegian",
        "Egypt Cairo Arabic",
        "Peru Lima Spanish",
        "Portugal Lisbon Portuguese",
        "Austria Vienna German",
        "Kenya Nairobi Swahili",
        "Finland Helsinki Finnish",
    ]
]


def gift(draw: random.Random) -> str:
    """The answer is the name that has not come twice."""
    first, second = draw.sample(NAMES, 2)
    giver, taker = draw.sample([first, second], 2)
    place, thing = draw.choice(PLACES), draw.choice(THINGS)
    opening = draw.choice(["When", "After"])
    return f"{opening} {first} and {second} went to the {place}, {giver} gave the {thing} to {taker}."


def fact(draw: random.Random) -> str:
    country, capital, language = draw.choice(COUNTRIES)
    name = draw.choice(NAMES)
    return draw.choice(
        [
            f"The capital of {country} is {capital}.",
            f"The city of {capital} is in {country}.",
            f"In {country}, people speak {language}.",
            f"{name} lives in {capital}, so {name} speaks {language}.",
        ]
    )


def recall(draw: random.Random) -> str:
    things, colours = draw.sample(THINGS, 2), draw.sample(COLOURS, 2)
    asked = draw.randrange(2)
    listed = " and ".join(f"a {thing} in {colour}" for thing, colour in zip(things, colours, strict=True))
    return f"{draw.choice(NAMES)} has {listed}. The {things[asked]} is {colours[asked]}."


def series(draw: random.Random) -> str:
    day, start = draw.randrange(7), draw.randrange(len(NUMBERS) - 4)
    return draw.choice(
        [
            f"Today is {DAYS[day]}, so tomorrow is {DAYS[(day + 1) % 7]}.",
            f"Count with me: {', '.join(NUMBERS[start : start + 5])}.",
        ]
    )


def paragraph(draw: random.Random, sentences: int) -> str:
    return " ".join(kind(draw) for kind in draw.choices([gift, fact, recall, series], [5, 2, 2, 1], k=sentences))
