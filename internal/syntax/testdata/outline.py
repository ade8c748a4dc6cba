"""Prints what Python's own parser finds in each file that standard input names."""
import ast
import sys

KINDS = {ast.Attribute: "select", ast.Call: "call", ast.BinOp: "operation", ast.UnaryOp: "operation", ast.Lambda: "lambda", ast.Name: "name"}

for path in sys.stdin.read().splitlines():
    with open(path, "rb") as file:
        text = file.read()
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        continue
    print("file", path)
    starts = [0]
    for line in text.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    nodes = [tree]
    for node in nodes:
        if type(node) in KINDS:
            print(KINDS[type(node)], starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset)
        if not isinstance(node, ast.JoinedStr):  # places in f-strings are wrong before 3.12
            nodes.extend(ast.iter_child_nodes(node))
