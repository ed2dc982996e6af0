"""From a note or a FHIR bundle to facts."""
