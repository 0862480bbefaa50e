//! A fast path: several searches take each simulation together, so that a game can play their
//! playouts side by side. Each finds just what it would alone.

use super::{Estimator, Mcts, Search};
use crate::game::Rules;
use crate::game::board::Board;
use crate::search::{Report, Request};
use crate::support::error::Result;
use crate::with_cpu;

impl<P: Rules> Mcts<P> {
    /// Whether its searches gain by going in lockstep. One with a time limit needs its own clock.
    pub fn suits_lockstep(&self) -> bool {
        P::PLAYOUT_LANES > 1
            && matches!(self.estimator, Estimator::Playout)
            && self.settings.seconds.is_none()
    }

    /// A search by each agent, all of which suit lockstep.
    pub fn search_in_lockstep(
        turns: &mut [(&mut Self, &Board<P>, Request)],
    ) -> Result<Vec<Report>> {
        let mut searches = Vec::with_capacity(turns.len());
        for (agent, board, request) in turns.iter_mut() {
            let mut search =
                Search::new(&agent.settings, None, board, agent.previous.take(), request);
            search.prepare_root(request.rng)?;
            searches.push((search.settings.account(false), search));
        }
        let (mut asking, mut leaves, mut rngs) = (Vec::new(), Vec::new(), Vec::new());
        let mut utilities = vec![0.0; turns.len()];
        with_cpu!(|cpu| {
            loop {
                for (index, ((account, search), (_, _, request))) in
                    searches.iter_mut().zip(turns.iter_mut()).enumerate()
                {
                    while search.spend(account, request.poll)? {
                        search.return_to_root();
                        search.select(cpu, request.rng)?;
                        search.expand(cpu, request.rng)?;
                        let Some(utility) = search.exact_utility() else {
                            asking.push(index);
                            leaves.push(search.position.clone());
                            rngs.push(request.rng.clone());
                            break;
                        };
                        search.back_up(utility)?;
                    }
                }
                if asking.is_empty() {
                    break Result::<()>::Ok(());
                }
                P::playouts(cpu, &leaves, &mut rngs, &mut utilities)?;
                leaves.clear();
                for ((index, rng), &utility) in asking.drain(..).zip(rngs.drain(..)).zip(&utilities)
                {
                    *turns[index].2.rng = rng;
                    searches[index].1.back_up(utility)?;
                }
            }
        })?;
        let finished = searches.into_iter().zip(turns);
        finished.map(|((_, search), (agent, _, request))| agent.finish(search, request)).collect()
    }
}
