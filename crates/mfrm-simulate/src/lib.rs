//! Rating designs and simulated ratings.
