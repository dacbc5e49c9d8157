"""How the declared tables lie in the graph, as pieces of Cypher.

In every piece, `n` is the table's node or edge, and `a` and `b` are an edge's source and target. Only names
from the schema enter the text of a query. Values always travel as parameters.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graphstore.schema.tables import Edge, End, Link, Node, Reference, Shared, Table

MARK = "topictide"
"""A property that is true on our nodes, and so tells them from a user's own nodes with the same label."""


def label(kind: Table | Shared) -> str:
    if isinstance(kind, Shared):
        return kind.label
    return (isinstance(kind, Edge) and kind.type) or kind.name


def key(node: Node | Shared) -> str:
    return node.key if isinstance(node, Shared) else "id"


def in_run(node: Node | Shared) -> bool:
    return isinstance(node, Node) and node.by_run


def ends(table: Table) -> dict[str, End]:
    return {"a": table.source, "b": table.target} if isinstance(table, Edge) else {}


def kinds(table: Table) -> dict[str, Table | Shared]:
    """Return what each variable of the table's pattern stands for."""
    return {"n": table} | {variable: end.node for variable, end in ends(table).items()}


def link_edge(table: Node, link: Link) -> Edge:
    source, target = End(link.source, link.column), End(table, "id")
    columns = {name: table.columns[name] for name in (link.column, "id")}
    return Edge(
        name=link.type, columns=columns, order=("id",), source=source, target=target, by_run=table.by_run
    )


def relinking(table: Node, reference: Reference) -> str:
    """Return the clauses that give the node `a` the edge of a reference, in place of any that it has."""
    kind, edge = f"b:`{table.name}`", f":`{reference.type}`"
    ours = f"b.{MARK} = true{' AND b.run = a.run' * table.by_run}"
    named = " UNION ".join(
        f"MATCH ({kind} {{`{name}`: a.`{reference.column}`}}) USING INDEX SEEK {kind}(`{name}`) "
        f"WHERE {ours} RETURN b LIMIT 2"
        for name in ("id", *table.aliases)
    )
    return (
        f"CALL (a) {{ MATCH (a)-[old{edge}]->(b) WHERE {ours} DELETE old }} "
        f"WITH a, COLLECT {{ {named} }} AS named WHERE size(named) = 1 UNWIND named AS b CREATE (a)-[{edge}]->(b)"
    )


def edges(tables: Sequence[Table]) -> list[Edge]:
    """Return the declared edges and those that links imply."""
    implied = [link_edge(table, link) for table in tables if isinstance(table, Node) for link in table.links]
    return [table for table in tables if isinstance(table, Edge)] + implied


def shared_nodes(tables: Sequence[Table]) -> list[Shared]:
    nodes = (end.node for edge in edges(tables) for end in ends(edge).values())
    return list(dict.fromkeys(node for node in nodes if isinstance(node, Shared)))


def slot_holder(table: Table) -> str:
    """Return the variable that carries a row's slot. An edge borrows it from an end of the same part."""
    alike = [
        variable
        for variable, end in ends(table).items()
        if isinstance(end.node, Node) and end.node.by_slot and end.node.by_run == table.by_run
    ]
    return alike[0] if len(alike) == 1 else "n"


def run_holders(table: Table) -> list[str]:
    """Return the variables that carry a row's run. An edge follows its ends, so it is never renamed."""
    if not table.by_run:
        return []
    return [variable for variable, end in ends(table).items() if in_run(end.node)] or ["n"]


def place(table: Table, column: str) -> tuple[str, str]:
    """Return the variable and the property in which a column is kept."""
    for variable, end in ends(table).items():
        if end.column == column:
            return variable, key(end.node)
    return "n", column


def own_columns(table: Table) -> list[str]:
    """Return the columns that the table's own node or edge keeps, with `slot` unless an end has that."""
    own = [column for column in table.columns if place(table, column)[0] == "n"]
    return own + ["slot"] * (table.by_slot and slot_holder(table) == "n")


def pattern(table: Table, start: str | None = None) -> str:
    """Match a table's rows. Given a `start`, no other end's label is one that a plan could begin from."""

    def node(variable: str, kind: Table | Shared) -> str:
        if start in (None, variable):
            return f"({variable}:`{label(kind)}` {{{MARK}: true}})"
        return f"({variable} {{{MARK}: true}} WHERE CASE WHEN {variable}:`{label(kind)}` THEN true END)"

    if isinstance(table, Edge):
        source, target = (node(variable, end.node) for variable, end in ends(table).items())
        return f"{source}-[n:`{label(table)}`]->{target}"
    return node("n", table)


def alone(variable: str, kind: Table | Shared) -> str:
    """Return the pattern of one node or edge, whoever made it."""
    inner = f"{variable}:`{label(kind)}`"
    return f"()-[{inner}]->()" if isinstance(kind, Edge) else f"({inner})"


def seek(table: Table, variable: str, *properties: str) -> str:
    """Return the pattern with a hint that names an index, since a plan made for an empty graph might scan."""
    names = ", ".join(f"`{name}`" for name in properties)
    hint = f"USING INDEX SEEK {variable}:`{label(kinds(table)[variable])}`({names})"
    return f"{pattern(table, variable)} {hint}"


@dataclass(frozen=True)
class Index:
    kind: Table | Shared
    properties: tuple[str, ...]
    unique: bool = False

    @property
    def signature(self) -> tuple[str, tuple[str, ...]]:
        return label(self.kind), self.properties

    def definition(self) -> str:
        name = "_".join((MARK, label(self.kind), *self.properties))
        head = f"`{name}` IF NOT EXISTS FOR {alone('n', self.kind)}"
        properties = ", ".join(f"n.`{name}`" for name in self.properties)
        if self.unique:
            return f"CREATE CONSTRAINT {head} REQUIRE ({properties}) IS UNIQUE"
        return f"CREATE RANGE INDEX {head} ON ({properties})"


def indexes(tables: Sequence[Table]) -> Iterator[Index]:
    nodes: list[Node | Shared] = [table for table in tables if isinstance(table, Node)]
    shared: list[Node | Shared] = [*shared_nodes(tables)]
    for node in nodes + shared:
        # With the mark in it, the constraint binds no other node. Analysts look nodes up by the key alone.
        yield Index(node, (*["run"] * in_run(node), key(node), MARK), unique=True)
        yield Index(node, (key(node),))
    for table in tables:
        own_slot, own_run = table.by_slot and slot_holder(table) == "n", run_holders(table) == ["n"]
        if own_slot:
            yield Index(table, ("slot",))
        if own_run:
            yield Index(table, ("run",))
        if own_slot and own_run:
            yield Index(table, ("run", "slot"))
        reached = [link.column for link in table.links] if isinstance(table, Node) else []
        reached += [end.column for end in ends(table).values()]
        sought = list(table.indexed)
        if isinstance(table, Node):
            sought += [*table.aliases, *(reference.column for reference in table.references)]
        yield from (Index(table, (column,)) for column in dict.fromkeys(sought) if column not in reached)
