"""Running several SQL statements within a transaction, which `executescript` would commit."""

import sqlite3


def run_script(connection: sqlite3.Connection, script: str) -> None:
    statement = ""
    for part in script.split(";"):
        statement += f"{part};"
        if sqlite3.complete_statement(statement):
            connection.execute(statement)
            statement = ""
