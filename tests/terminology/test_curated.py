"""The bundled terminology under its curated tables."""

from collections import defaultdict

import pytest

from satir.resources import table
from satir.terminology import Kind, Link, Trait
from satir.terminology.overlay import curated


def cases(text):
    return [tuple(map(str.strip, line.split("|"))) for line in text.strip().splitlines()]


def one(terminology, phrase):
    return terminology.lookup(phrase)[0]


def test_every_name_in_the_tables_resolves(terminology):
    """Correct the spelling of a name listed here, or give it a row in its kind's alias table."""
    assert terminology.unresolved == ()


def test_every_name_in_the_uses_resolves(terminology):
    cells = "|".join(cell for row in table("snomed/curated/drug_uses.tsv") for cell in row.values())
    assert [name for name in cells.split("|") if name and not terminology.resolve(name)] == []


def test_every_abbreviation_names_a_known_concept(terminology):
    """A misspelt name would quietly make a concept that is linked to nothing."""
    names = [(row["name"], Kind(row["kind"])) for row in table("snomed/curated/abbreviations.tsv")]
    concepts = {name: terminology.named(name, kind) for name, kind in names}
    alone = [name for name, c in concepts.items() if c.startswith("SATIR:") and not terminology.parents(c)]
    assert alone == []


def test_no_word_is_an_alias_of_two_concepts_of_one_kind(terminology):
    meanings = defaultdict(set)
    for entry in curated().entries:
        for alias in entry.aliases:
            if entry.kind is not Kind.MEASURE and alias.islower():
                meanings[alias, entry.kind.family].add(terminology.named(entry.name, entry.kind))
    assert {alias: found for alias, found in meanings.items() if len(found) > 1} == {}


def test_every_curated_edge_holds_one_way(terminology):
    broken = []
    for name, link, other in curated().links:
        if link is Link.IS_A:
            parent = terminology.named(other)
            children = [c for c in (terminology.named(name), *terminology.lookup(name)) if c != parent]
            below = [child for child in children if parent in terminology.ancestors(child)]
            if not below or below[0] in terminology.ancestors(parent):
                broken.append((name, other))
    assert broken == []


def test_no_denied_edge_holds(terminology):
    named = terminology.named
    assert [(a, b) for a, b in curated().not_is_a if named(b) in terminology.ancestors(named(a))] == []


def test_no_concept_excludes_its_own_ancestor(terminology):
    for group in curated().disjoint:
        first, *others = map(terminology.named, group)
        assert all(terminology.disjoint(first, other) for other in others), group


@pytest.mark.parametrize(
    ("first", "second"),
    cases("""
    HTN | high blood pressure
    hypertension | hypertensive disorder
    Type II diabetes | T2DM
    diabetes mellitus, type 2 | type 2 diabetic
    cancer of the lung | lung carcinoma
    carcinoma, renal cell | RCC
    Coumadin | warfarin sodium
    Gleevec | imatinib
    Keytruda | pembrolizumab
    heart attack | MI
    haemodialysis | hemodialysis
    hepatitis C | hepatitis C virus infection
    skin disease | skin disorder
    renal cancer | kidney cancer
    femur fracture | femoral fracture
    HER-2/neu | ERBB2
    Taxol | paclitaxel
    agent targeting VEGF | VEGF inhibitor
    potent inhibitors of CYP3A4 | strong CYP3A inhibitor
    """),
)
def test_synonyms(terminology, first, second):
    assert one(terminology, first) == one(terminology, second)


@pytest.mark.parametrize(
    "phrase", ["hypertension", "obesity", "seizure", "warfarin", "asthma", "appendectomy"]
)
def test_one_concept_for_a_meaning(terminology, phrase):
    assert len(terminology.lookup(phrase)) == 1


@pytest.mark.parametrize(
    ("kind", "parent"),
    cases("""
    melanoma | cancer
    CLL | cancer
    Hodgkin lymphoma | hematologic malignancy
    glioblastoma | solid tumor
    lung adenocarcinoma | lung cancer
    brain metastases | metastasis
    STEMI | coronary artery disease
    ventricular tachycardia | arrhythmia
    atrial fibrillation | cardiovascular disease
    pulmonary arterial hypertension | cardiovascular disease
    aortic stenosis | valvular heart disease
    type 2 diabetes | endocrine disease
    cirrhosis | liver disease
    chronic hepatitis C | hepatitis C
    ESRD | renal impairment
    Alzheimer's disease | neurological disorder
    schizophrenia | psychiatric disorder
    agoraphobia | psychiatric disorder
    lupus | autoimmune disease
    psoriasis | skin disease
    pneumonia | infection
    fibula fracture | fracture
    Eliquis | anticoagulant
    Percocet | opioid
    ceftriaxone | antibiotic
    Lipitor | statin
    lisinopril | antihypertensive
    FOLFOX | platinum
    nivolumab | anticancer therapy
    cholecystectomy | surgery
    kidney transplant | transplant
    R-CHOP | anthracycline
    Dara-VRd | proteasome inhibitor
    Biktarvy | integrase inhibitor
    Paxlovid | antiviral
    Advair | inhaled corticosteroid
    pembro | anti-PD-(L)1 therapy
    osimertinib | third-generation EGFR TKI
    Dato-DXd | antibody-drug conjugate
    rifampin | strong inhibitors or inducers of CYP3A4
    multiple myeloma | plasma cell neoplasm
    PDAC | pancreatic adenocarcinoma
    rectal adenocarcinoma | colorectal adenocarcinoma
    DLBCL | large B-cell lymphoma
    RRMS | relapsing multiple sclerosis
    IPF | pulmonary fibrosis
    """),
)
def test_is_a(terminology, kind, parent):
    assert one(terminology, parent) in terminology.ancestors(one(terminology, kind))


@pytest.mark.parametrize(
    ("kind", "parent"),
    cases("""
    pulmonary hypertension | hypertension
    portal hypertension | hypertension
    gestational diabetes | diabetes
    prediabetes | diabetes
    polycystic ovary syndrome | neoplasm
    uterine fibroid | cancer
    meningioma | cancer
    prostate tumor | cancer
    TIA | stroke
    tachycardia | heart disease
    diabetes | gastrointestinal disease
    depression | neurological disorder
    CLL | ALL
    multiple myeloma | lymphoma
    AML | solid tumor
    idiopathic pulmonary fibrosis | infection
    psoriatic arthritis | rheumatoid arthritis
    nicotine dependence | substance abuse
    bronchiectasis | COPD
    photophobia | psychiatric disorder
    phonophobia | psychiatric disorder
    hyperacusis | psychiatric disorder
    pneumonia | pneumonitis
    ankylosing spondylitis | rheumatoid arthritis
    smoldering myeloma | multiple myeloma
    migraine | CNS disease
    methotrexate | anticancer therapy
    rituximab | anticancer therapy
    dexamethasone | anticancer therapy
    hydroxyurea | anticancer therapy
    leuprolide | anticancer therapy
    degarelix | anticancer therapy
    tofacitinib | anticancer therapy
    nintedanib | anticancer therapy
    ketoconazole shampoo | strong CYP3A inhibitor
    Advair | corticosteroid
    diltiazem | strong inhibitors or inducers of CYP3A4
    """),
)
def test_is_not_a(terminology, kind, parent):
    assert one(terminology, parent) not in terminology.ancestors(one(terminology, kind))


def test_plain_english_holds_no_term(terminology):
    text = "All of the arms keep him as it was in the cold air, so the sole aim is to set a date and rest"
    kinds = {terminology.kind(c) for match in terminology.find(text) for c in match.concepts}
    assert kinds <= {Kind.ANATOMY}


def test_case_tells_acronyms_apart(terminology):
    assert terminology.kind(one(terminology, "EGFR")) is Kind.GENE
    assert Kind.GENE not in map(terminology.kind, terminology.lookup("eGFR"))
    assert [match.acronym for match in terminology.find("all with ALL")] == [True]


def test_a_list_is_not_read_as_an_inverted_term(terminology):
    found = terminology.find("hypertension, pulmonary embolism")
    assert all(match.last == 1 for match in found if match.first == 0)


def test_disjointness_and_definitions(terminology):
    assert terminology.disjoint(one(terminology, "SCLC"), one(terminology, "lung adenocarcinoma"))
    assert terminology.disjoint("SATIR:male", one(terminology, "twin pregnancy"))
    assert not terminology.disjoint(one(terminology, "T2DM"), one(terminology, "insulin-dependent diabetes"))
    absent = {concept for concept, present in terminology.definition(one(terminology, "TNBC")) if not present}
    assert absent >= {terminology.named(name, Kind.GENE) for name in ("ER", "PR", "HER2")}


@pytest.mark.parametrize(
    ("phrase", "trait", "holds"),
    [
        ("type 2 diabetes", Trait.CHRONIC, True),
        ("gestational diabetes", Trait.CHRONIC, False),
        ("STEMI", Trait.CHRONIC, False),
        ("liver transplant", Trait.SALIENT, True),
        ("basal cell carcinoma", Trait.SALIENT, False),
        ("infection", Trait.GENERIC, True),
        ("tuberculosis", Trait.GENERIC, False),
    ],
)
def test_traits(terminology, phrase, trait, holds):
    assert terminology.has_trait(one(terminology, phrase), trait) is holds


@pytest.mark.parametrize(
    ("system", "code", "phrase"),
    [("MESH", "D014859", "warfarin"), ("ICD10CM", "E11", "T2DM"), ("HP", "HP:0000822", "hypertension")],
)
def test_codes(terminology, system, code, phrase):
    assert terminology.by_code(system, code) == one(terminology, phrase)


def test_annotations_link_diseases_and_findings(terminology):
    disease, finding = one(terminology, "Marfan syndrome"), one(terminology, "arachnodactyly")
    assert 0 < terminology.diseases_with(finding)[disease] <= 1
