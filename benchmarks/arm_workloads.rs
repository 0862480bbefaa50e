//! The work whose instructions `arm.py` counts: `arm_workloads NAME ROUNDS`. It prints its answer.

use plyground::game::{Color, Rules};
use plyground::games::{gomoku, othello};
use plyground::search::Limits;
use plyground::support::error::Result;
use plyground::support::poll::UNINTERRUPTED;
use plyground::support::random::Rng;
use plyground::support::simd::{self, Scalar};

fn played<P: Rules>(mut position: P, plies: usize) -> Result<P> {
    let mut rng = Rng::new(&[1]);
    for _ in 0..plies {
        position.play(Scalar, position.random_move(Scalar, &mut rng)?)?;
    }
    Ok(position)
}

fn nodes(nodes: u64) -> Limits {
    Limits { nodes: Some(nodes), ..Limits::default() }
}

fn answer(name: &str) -> Result<String> {
    let start = othello::Position::default();
    Ok(match name {
        "othello-perft" => othello::perft(simd::chosen(), &start, 8, UNINTERRUPTED)?.to_string(),
        "othello-engine" => {
            use othello::engine::{AnyEvaluator, Engine, NetworkEvaluator, Settings};
            let network = AnyEvaluator::Network(NetworkEvaluator::trained());
            let mut engine = Engine::new(Settings::new(network, nodes(10_000)));
            format!("{:?}", engine.rank(&played(start, 20)?, 1, UNINTERRUPTED)?)
        }
        "gomoku-engine" => {
            use gomoku::engine::{Engine, Network, Settings};
            let rules = gomoku::Variant::new(15, gomoku::Rule::Freestyle, 5)?;
            let mut position = gomoku::Position::new(rules, Color::Black)?;
            for action in [112, 98, 114, 126, 128] {
                position.play(Scalar, action)?;
            }
            let mut engine = Engine::new(Settings::new(Network::trained(), nodes(2000)));
            format!("{:?}", engine.rank(&position, 1, UNINTERRUPTED)?)
        }
        _ => panic!("there is no workload {name}"),
    })
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    for _ in 0..arguments[2].parse().expect("a number of rounds") {
        println!("{}", answer(&arguments[1])?);
    }
    Ok(())
}
