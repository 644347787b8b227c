"""Where each service's JSON keeps its words. A path has dots between its steps, and ``*`` is each item of a list."""

from typing import NamedTuple


class Layout(NamedTuple):
    """Each field after `words` lists paths inside a word, or inside what holds it. The first with a value counts."""

    title: str
    words: str
    text: str
    start: str = "start"
    end: str = "end"
    duration: str = ""
    speaker: str = "speaker"
    channel: str = ""
    """Stands for the speaker where there are several channels. ``#0`` is the position in the first list on the path."""
    language: str = "language_code"
    offset: str = ""
    """Of the start, from the start of what holds the word."""
    seconds_per_tick: float = 1.0
    sign: str = ""
    """One of these paths from the top must exist, where the words alone do not tell the service."""
    speaker_spans: str = ""
    """A list of who speaks when, with the same keys as the words, for results whose words do not say."""


_AMAZON = Layout(
    "Amazon Transcribe",
    "results.items.*",
    "alternatives.0.content",
    "start_time",
    "end_time",
    speaker="speaker_label",
    channel="channel_label",
    speaker_spans="results.speaker_labels.segments.*",
)
_ASSEMBLY = Layout(
    "AssemblyAI",
    "words.*",
    "text",
    channel="channel",
    seconds_per_tick=0.001,
    sign="audio_duration audio_url acoustic_model speech_model",
    speaker_spans="utterances.*",
)
_GOOGLE = Layout(
    "Google Speech-to-Text",
    "results.*.alternatives.0.words.*",
    "word",
    "startTime startOffset start_time start_offset",
    "endTime endOffset end_time end_offset",
    speaker="speakerLabel speakerTag speaker_label speaker_tag",
    channel="channelTag channel_tag",
    language="languageCode language_code",
)
_ELEVENLABS = Layout(
    "ElevenLabs", "words.*", "text", speaker="speaker_id", channel="channel_index", sign="words.0.type"
)
_DEEPGRAM = Layout(
    "Deepgram",
    "results.channels.*.alternatives.0.words.*",
    "punctuated_word word",
    channel="#0",
    language="detected_language",
)

LAYOUTS = (
    _AMAZON._replace(words="results.channel_labels.channels.*.items.*"),
    _AMAZON,
    _DEEPGRAM,
    _ASSEMBLY,
    _ASSEMBLY._replace(words="sentences.*.words.*"),
    _ASSEMBLY._replace(words="paragraphs.*.words.*"),
    _ASSEMBLY._replace(words="utterances.*"),
    Layout(
        "Speechmatics",
        "results.*",
        "alternatives.0.content",
        "start_time",
        "end_time",
        speaker="alternatives.0.speaker",
        channel="channel",
        language="alternatives.0.language",
    ),
    Layout(
        "Speechmatics",
        "words.*",
        "name",
        "time",
        duration="duration",
        speaker="",
        language="job.lang",
        sign="job",
        speaker_spans="speakers.*",
    ),
    _GOOGLE,
    _GOOGLE._replace(words="response." + _GOOGLE.words),
    _GOOGLE._replace(words="results.*.alternatives.0", text="transcript", end="resultEndTime resultEndOffset"),
    _ELEVENLABS,
    _ELEVENLABS._replace(words="transcripts.*.words.*", sign=""),
    Layout(
        "YouTube",
        "events.*.segs.*",
        "utf8",
        "tStartMs",
        duration="dDurationMs",
        offset="tOffsetMs",
        seconds_per_tick=0.001,
    ),
)
