"""Generated tweets with planted truth. Every post, author, place and company in them is invented."""

from topictide.demo.bulk import archive
from topictide.demo.earthquake import story
from topictide.demo.planting import Plan, Rivalry, planted
from topictide.demo.truth import Story

__all__ = ["Plan", "Rivalry", "Story", "archive", "planted", "story"]
