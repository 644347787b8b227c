"""TalkBank's CHAT."""
