"""An invented RF2 release. Only the ids of the format's own metadata are real."""

import re
import zipfile
from collections import defaultdict
from itertools import count

TYPES = {"is_a": "116680003", "ingredient": "127489000", "agent": "246075003", "due_to": "42752001"}
TYPES |= {"after": "255234002", "finding": "246090004", "site": "9999"}
US, GB = "900000000000509007", "900000000000508004"
INFERRED, STATED = "900000000000011006", "900000000000010007"
SAME_AS, REPLACED_BY, POSSIBLY = "900000000000527005", "900000000000526001", "900000000000523009"
CONCEPTS, DESCRIPTIONS = "sct2_Concept_{}", "sct2_Description_{}-en"
RELATIONSHIPS, LANGUAGE = "sct2_Relationship_{}", "der2_cRefset_Language{}-en"
ASSOCIATIONS = "der2_cRefset_Association{}"
COLUMNS = {
    CONCEPTS: "definitionStatusId",
    DESCRIPTIONS: "conceptId languageCode typeId term caseSignificanceId",
    RELATIONSHIPS: "sourceId destinationId relationshipGroup typeId characteristicTypeId modifierId",
    LANGUAGE: "refsetId referencedComponentId acceptabilityId",
    ASSOCIATIONS: "refsetId referencedComponentId targetComponentId",
}

# id; full name; synonyms, the preferred one first; relationships
EDITION = """
100; Ailment at large (disorder); Ailment at large; is_a 1
1; Top of the invented tree (root); Top of the invented tree;
101; Malign growth (disorder); Malign growth | Cancer; is_a 100
102; Zorblax growth (disorder); Zorblax growth | ZXGR - Zorblax overgrowth | ZG | Growth, zorblax; is_a 101, site 500
103; Deep zorblax growth (disorder); Deep zorblax growth | Zorblax overgrowth | Inner lump; is_a 102
120; Zorblaxiform quuxoblastoma (disorder); Zorblaxiform quuxoblastoma; is_a 102
104; Quux "wobble" (disorder); Quux "wobble" | Inner lump | Fièvre de quux; is_a 100
105; Sugar ailment (disorder); Sugar ailment | Diabetes mellitus; is_a 100
106; Late sugar ailment (disorder); Late sugar ailment | Type 2 diabetes mellitus; is_a 105
107; Early sugar ailment (disorder); Early sugar ailment | Type 1 diabetes mellitus; is_a 105
108; Sugar ailment of the expectant (disorder); Sugar ailment of the expectant | Gestational diabetes; is_a 105
109; Sepsis (disorder); Sepsis | Septic shock; is_a 100
110; Cardiac failure (disorder); Cardiac failure; is_a 100
111; Zorblax heart weakness (disorder); Zorblax heart weakness; is_a 110, due_to 102
112; Flib pox of the ear (disorder); Flib pox of the ear; is_a 113, agent 400
113; Flib pox (disorder); Flib pox; is_a 100, agent 400
114; Gap after quuxectomy (finding); Gap after quuxectomy; is_a 100, after 300
115; Blorpamide rash (disorder); Blorpamide rash | Blorpamide allergy; is_a 100, agent 200
116; History of zorblax growth (situation); Zorblax growth in the past; is_a 1, finding 102
117; Not pregnant (finding); Not pregnant; is_a 1
118; Malignancy (disorder); Malignancy; is_a 100
119; Harmless quux (disorder); Harmless quux; is_a 118
200; Blorpamide (substance); Blorpamide; is_a 1
201; Pill with blorpamide (medicinal product); Blorpamide; is_a 1, ingredient 200
202; Warfarin (substance); Warfarin; is_a 1
300; Quuxectomy (procedure); Quuxectomy; is_a 1
301; Hemodialysis (procedure); Hemodialysis; is_a 1
302; Creatinine assay (procedure); Creatinine assay | Quux creatinine reading; is_a 1
303; Chemotherapy (procedure); Chemotherapy; is_a 1
304; Trolley (physical object); Trolley | Quux trolley; is_a 1
400; Flibbia minor (organism); Flibbia minor; is_a 1
401; Apixaban (organism); Apixaban; is_a 1
500; Zorblax gland (body structure); Zorblax gland; is_a 1
600; Very quuxly (qualifier value); Very quuxly; is_a 1
"""


class Release:
    def __init__(self, concepts="", date="20250101", first_id=10_000):
        self.rows = defaultdict(list)
        self.date = date
        self.ids = {}
        self._ids = map(str, count(first_id))
        for line in concepts.strip().splitlines():
            concept, name, synonyms, relationships = map(str.strip, line.split(";"))
            self.add(CONCEPTS, "0", component=concept)
            self.describe(concept, name, role="900000000000003001", preferred_in=US)
            for place, synonym in enumerate(synonyms.split(" | ")):
                self.describe(concept, synonym, preferred_in=None if place else US)
            for kind, target in re.findall(r"(\w+) (\d+)", relationships):
                self.relate(concept, kind, target)

    def add(self, table, *cells, component=None, active=1, date=None):
        component = component or next(self._ids)
        self.rows[table].append((component, self.date if date is None else date, str(active), "0", *cells))
        return component

    def describe(self, concept, term, role="900000000000013009", preferred_in=None, language="en", **row):
        self.ids[term] = self.add(DESCRIPTIONS, concept, language, role, term, "0", **row)
        if preferred_in:
            self.add(LANGUAGE, preferred_in, self.ids[term], "900000000000548007")

    def relate(self, source, kind, target, characteristic=INFERRED, **row):
        cells = (source, target, "0", TYPES[kind], characteristic, "0")
        self.ids[source, target] = self.add(RELATIONSHIPS, *cells, **row)

    def retire(self, concept, *successors, how=REPLACED_BY):
        self.add(CONCEPTS, "0", component=concept, active=0)
        for successor in successors:
            self.add(ASSOCIATIONS, how, concept, successor)

    def files(self, release_type="Snapshot", newline="\r\n"):
        return {
            f"Invented/{release_type}/{table.format(release_type)}_XX_{self.date}.txt": "".join(
                "\t".join(row) + newline
                for row in (f"id effectiveTime active moduleId {COLUMNS[table]}".split(), *rows)
            ).encode()
            for table, rows in self.rows.items()
        }


def edition():
    release = Release(EDITION)
    release.relate("101", "is_a", "118")
    release.retire("900", "102", how=SAME_AS)
    release.retire("901", "900")
    release.retire("902", "102", "104")
    release.retire("903", "102", how=POSSIBLY)
    release.retire("904", "905")
    release.retire("905", "904")
    release.describe("900", "Bygone growth")
    return release


def zipped(files, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def unpacked(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
