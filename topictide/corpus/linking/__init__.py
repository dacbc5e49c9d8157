"""The pass that follows the writing of slots: who is who, and who refers to whom."""

from topictide.corpus.linking.linking import link_slots

__all__ = ["link_slots"]
