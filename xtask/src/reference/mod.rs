//! What the docs say of each item, from small tables of facts.
