"""The searches as a student would write them, on the public board."""

import math

WIN = 10**9


def children(board, width=None):
    """Makes each move that a search tries, yields it, and takes it back."""
    moves = board.candidates(width=width) if board.game == "gomoku" else board.legal_moves()
    for move in moves:
        board.push(move)
        try:
            yield move
        finally:
            board.pop()


def leaf_score(board, evaluate, ply):
    return board.result() * board.turn * (WIN - ply) if board.is_over() else evaluate(board)


def minimax(board, depth, evaluate, width=None, ply=0):
    """The score, the lowest best move and the number of nodes."""
    if depth == 0 or board.is_over():
        return leaf_score(board, evaluate, ply), None, 1
    best, best_move, nodes = -math.inf, None, 1
    for move in children(board, width):
        score, _, below = minimax(board, depth - 1, evaluate, width, ply + 1)
        nodes += below
        if -score > best:
            best, best_move = -score, move
    return best, best_move, nodes


def alpha_beta(board, depth, evaluate, alpha=-math.inf, beta=math.inf, ply=0):
    """The score and the number of nodes of the textbook algorithm, with no refinement."""
    if depth == 0 or board.is_over():
        return leaf_score(board, evaluate, ply), 1
    best, nodes = -math.inf, 1
    for _ in children(board):
        score, below = alpha_beta(board, depth - 1, evaluate, -beta, -max(alpha, best), ply + 1)
        best, nodes = max(best, -score), nodes + below
        if best >= beta:
            break
    return best, nodes


def afterstate_worth(board, move, evaluate):
    """What a move of Color Lines is worth to an expectimax of one ply."""
    after = board.afterstate(move)
    return 1 - WIN if after.is_over() else after.score - board.score + evaluate(after)
