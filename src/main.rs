//! The `zug` program.

fn main() {
    zug::command_line()
}
