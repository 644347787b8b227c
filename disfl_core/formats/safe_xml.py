"""XML, without entity expansion and without access to files or the network."""

import re
from typing import TypeAlias

from lxml import etree

from disfl_core.errors import DisflError

Element: TypeAlias = etree._Element
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def parse_xml(data: bytes, file: str) -> Element:
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False))
    except etree.XMLSyntaxError as error:
        raise DisflError(f"{file}:{error.lineno}: this is not well-formed XML ({error.msg})") from error
    if root.getroottree().docinfo.doctype:
        raise DisflError(f"{file}: XML with a DOCTYPE is not read")
    return root


def xml_text(text: str) -> str:
    """With a stand-in for each character that XML cannot hold."""
    return _NOT_IN_XML.sub("\ufffd", text)
