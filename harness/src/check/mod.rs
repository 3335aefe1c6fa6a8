//! The checks and expectations. They read only the timeline and the scenario.
