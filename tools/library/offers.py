"""The features, skills and targets that automata in a library can be made of."""

from touchline.runtime.automata.offer import Offer


def known_offer(adopted: Offer | None = None) -> Offer:
    """The built-in ones, and those that were adopted from a robot."""
    # This imports most of the runtime, which listing or exporting a library has no use for.
    from touchline.runtime.automata.built_ins import make_repertoire
    from touchline.runtime.clock import SteppedClock
    from touchline.runtime.corrections import Corrections

    offer = make_repertoire(Corrections(SteppedClock())).offer
    if adopted is None:
        return offer
    return {
        "features": offer["features"] | adopted["features"],
        "skills": offer["skills"] | adopted["skills"],
        "targets": list(dict.fromkeys(offer["targets"] + adopted["targets"])),
    }
