//! Remote devices as a user meets them: small C programs on the installed tree, over real and mock transports.

mod harness;
