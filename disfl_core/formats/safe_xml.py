"""XML, without entity expansion and without access to files or the network."""

from lxml import etree

from disfl_core.errors import DisflError

Element = etree._Element


def parse_xml(data: bytes, file: str) -> Element:
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False))
    except etree.XMLSyntaxError as error:
        raise DisflError(f"{file}:{error.lineno}: this is not well-formed XML ({error.msg})") from error
    if root.getroottree().docinfo.doctype:
        raise DisflError(f"{file}: XML with a DOCTYPE is not read")
    return root
