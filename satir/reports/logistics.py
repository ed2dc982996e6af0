"""Where a trial runs and whom to call, in words."""

from collections.abc import Iterable

from satir.matching.results import OpenSite
from satir.trials.trial import Contact


def phase_text(phases: Iterable[str]) -> str:
    """ "Phase 1/2", "Early phase 1", or nothing where phases do not apply."""
    given = [phase for phase in phases if phase != "NA"]
    numbers = "/".join(phase.rpartition("PHASE")[2] for phase in given)
    return numbers and f"{'Early phase' if given == ['EARLY_PHASE1'] else 'Phase'} {numbers}"


def site_text(site: OpenSite | None) -> str:
    if site is None:
        return ""
    place = ", ".join(dict.fromkeys(filter(None, (site.facility, site.city, site.state, site.country))))
    return place if site.distance_km is None else f"{place} ({site.distance_km:,.0f} km)"


def contact_text(contact: Contact | None) -> str:
    return ", ".join(filter(None, (contact.name, contact.phone, contact.email))) if contact else ""
