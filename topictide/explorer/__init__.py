"""The local web app, and the pages that it shares with the report."""

from topictide.explorer.cypher import cypher
from topictide.explorer.page import Column, Link, Page, Panel, Select, Slider, TextBox, View
from topictide.explorer.visit import Visit

__all__ = ["Column", "Link", "Page", "Panel", "Select", "Slider", "TextBox", "View", "Visit", "cypher"]
