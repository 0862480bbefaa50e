import plyground as pg

ROWS, COLUMNS = 6, 7

#: Each column's discs from the bottom up, who is to move, and the winner or 0.
State = tuple[tuple[tuple[int, ...], ...], int, int]


def disc(columns: tuple[tuple[int, ...], ...], column: int, row: int) -> int:
    """The colour at this place, or 0 if it is empty or off the board."""
    return columns[column][row] if 0 <= column < COLUMNS and 0 <= row < len(columns[column]) else 0


class ConnectFour(pg.Rules):
    """Drop a disc into one of seven columns. Four in a line win."""

    all_actions = range(COLUMNS)
    max_utility = 1

    def initial(self) -> State:
        return ((),) * COLUMNS, pg.BLACK, 0

    def to_move(self, state: State) -> int:
        return state[1]

    def actions(self, state: State) -> list[int]:
        # The middle columns are usually best, and alpha-beta prunes most when those come first.
        return [column for column in (3, 2, 4, 1, 5, 0, 6) if len(state[0][column]) < ROWS]

    def result(self, state: State, action: int) -> State:
        columns, player, _ = state
        row = len(columns[action])
        columns = (*columns[:action], (*columns[action], player), *columns[action + 1 :])
        for across, up in (1, 0), (0, 1), (1, 1), (1, -1):
            length = 1
            for sign in 1, -1:
                step = sign
                while disc(columns, action + step * across, row + step * up) == player:
                    length, step = length + 1, step + sign
            if length >= 4:
                return columns, -player, player
        return columns, -player, 0

    def is_terminal(self, state: State) -> bool:
        return state[2] != 0 or sum(map(len, state[0])) == ROWS * COLUMNS

    def utility(self, state: State) -> int:
        return state[2]

    def _grid(self, state: State) -> list[list[int]]:
        rows = reversed(range(ROWS))
        return [[disc(state[0], column, row) for column in range(COLUMNS)] for row in rows]

    def render(self, state: State) -> str:
        rows = [" ".join(".XO"[cell] for cell in row) for row in self._grid(state)]
        return "\n".join([*rows, " ".join(map(str, range(COLUMNS)))])

    def observation(self, state: State) -> list[list[list[bool]]]:
        """A plane of the mover's discs, and one of the opponent's."""
        grid, mover = self._grid(state), state[1]
        return [[[cell == side for cell in row] for row in grid] for side in (mover, -mover)]
