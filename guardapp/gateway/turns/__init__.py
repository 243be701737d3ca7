"""Deciding a call as a turn of a conversation, under rules that remember."""
