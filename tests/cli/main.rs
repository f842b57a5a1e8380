//! Tests of the `zug` program, in one crate so that they are linked once.
#![allow(dead_code)]

mod run;

mod corpus;

mod games;

mod pattern;

mod seeds;

mod verify;

mod language;

mod judge;
mod library;
mod limits;
#[cfg(unix)]
mod manual;
mod methods;
mod mistakes;
mod questions;
mod solve;
mod testing;
mod views;
