#pragma once

namespace fedsched {

/// From now on, SIGINT, SIGTERM and SIGHUP only ask the program to stop, so that it can clean up first.
void catch_interrupts();
/// Whether one of them has come.
bool was_interrupted();
/// Throws Interrupted once one of them has come. Any thread may call it.
void stop_if_interrupted();

}  // namespace fedsched
