"""The tokens of Switchboard disfluency markup, and the escape that lets any typed word be one of them."""

import re

_ALPHANUMERIC = r"[^\W_]"
_ESCAPED = r"\\[^\w\s]"
LABEL = r"(?P<at>@{0,2})(?P<speaker>[^\W\d_]\w{0,63}(?=\.\d)|[A-Z])(?:\.(?P<number>\d{1,9}))?:"
_MID_LINE_LABEL = r"[AB]\.\d{1,9}:(?!\S)"

_WORD = rf"""(?:
    [^\s\[\]{{}}+/<\#()\\*-]+
  | {_ESCAPED}
  | (?<={_ALPHANUMERIC})[+/](?={_ALPHANUMERIC})
  | (?<={_ALPHANUMERIC})-(?![-/])
  | -(?!-|[ ]*/)
  | \((?!\() | \)(?!\)) | \*(?!\[\[) | \\
  | <(?!<|\+|/?[A-Za-z][^<>\[\]{{}}+/\r\n]{{0,200}}>)
)++"""

# First match wins. Comments come before brackets because they may hold any mark.
TOKEN = re.compile(
    rf"""\s*+(?:
        (?P<label>{_MID_LINE_LABEL})
      | (?P<word>{_WORD})
      | (?P<brace>\{{[ ]?[FEDCA](?![A-Za-z])|\{{[fedc](?=[ ]))
      | (?P<ignored>
            \*\[\[[^\r\n]*?(?:\]\](?!\])|(?=[\r\n])|\Z)
          | <<(?s:.){{0,1000}}?>> | <<LABEL[ ]ORIGINS:[^<>\r\n]*>>
          | <\+[^\r\n]{{0,1000}}?\+>
          | </?[A-Za-z][^<>\[\]{{}}+/\r\n]{{0,200}}>
          | \{{[A-Za-z][^{{}}\[\]\r\n]{{0,200}}\}}
          | --+(?=/)|--(?=-/)|-- | \# | \(\( | \)\) | <)
      | (?P<abandoned>-[ ]*/)
      | (?P<mark>[][{{}}+/])
    )""",
    re.VERBOSE,
)

PUNCTUATION = ",.?!;:\"'()-"

_NEEDS_ESCAPE = re.compile(
    rf"""[\\\[\]{{}}<\#]
      | (?<!{_ALPHANUMERIC})[+/] | [+/](?!{_ALPHANUMERIC})
      | -(?=-) | (?<!{_ALPHANUMERIC})-\Z | \((?=\() | \)(?=\))
      | (?<=\d):\Z""",
    re.VERBOSE,
)
_ESCAPE = re.compile(_ESCAPED)
_LOOKS_LIKE_A_LABEL = re.compile(rf"(?<![^\r\n])[ \t]*+(?!{_MID_LINE_LABEL})(?:{LABEL}|utt\d+:)")


def escape(word: str) -> str:
    """Put a backslash before each character that would be read as markup."""
    if word.isalpha():
        return word
    escaped = _NEEDS_ESCAPE.sub(r"\\\g<0>", word)
    escaped = escape_labels(escaped) if ":" in word else escaped
    # Bare punctuation would be read as belonging to the word before it.
    return escaped if escaped.strip(PUNCTUATION) else "\\" + escaped


def escape_labels(text: str) -> str:
    """A word such as ``A:`` would be read as a turn's label if it came to stand at the start of a line."""
    return _LOOKS_LIKE_A_LABEL.sub(lambda match: match[0][:-1] + "\\:", text)


def without_joiner(token: str) -> str:
    """A backslash at the end of a word says that no space follows it."""
    backslashes = len(token) - len(token.rstrip("\\"))
    return token[:-1] if backslashes % 2 and token[1:] else token


def unescape(token: str) -> str:
    return _ESCAPE.sub(lambda match: match[0][1], token) if "\\" in token else token
