//! Any bytes, as a rule file, give a game or a message.
#![no_main]

libfuzzer_sys::fuzz_target!(|rules: &[u8]| {
    if let Err(error) = zug::Game::parse("fuzz.game", rules) {
        assert!(error.to_string().starts_with("error"));
    }
});
