"""What the name of a column, or of a row, says that it holds."""

import re
from enum import Enum


class Role(Enum):
    """Each role lists its names in lower case, without spaces or punctuation."""

    SITE = """site sites siteid sitename sitecode siteno quadrat quadrats quadratid quadratno quad
        quadrate plot plots plotid plotno subplot sample samples sampleid samplename station
        stationid eventid locationid releve transect"""
    ROW_NUMBER = "id index row rowid rowname rownames unnamed0 no name"
    SPECIES = """species speciesname speciescode speciesid sp spp spcode taxon taxa taxonname
        scientificname latin latinname otu otuid asv"""
    COUNT = """count counts n abundance individuals individualcount number value quantity
        organismquantity stems freq frequency cover presence"""
    STATUS = "occurrencestatus"
    TOTAL = "total totals grandtotal sum subtotal richness"
    COORDINATE = "x y"
    METADATA = """lat lon long lng latitude longitude decimallatitude decimallongitude easting
        northing utmx utmy xcoord ycoord gx gy elevation altitude depth area date eventdate year
        month day time observer recorder note notes comment comments remarks habitat treatment
        taxonomy dbh height tag"""


_ROLES = {name: role for role in Role for name in role.value.split()}


def role_of(name: str) -> Role | None:
    return _ROLES.get(re.sub(r"\(.*\)$|[\W_]", "", name.casefold()))
