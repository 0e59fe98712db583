// These functions turn Ctrl-C and other stop signals into a flag that long-running commands poll.
#pragma once

namespace fedsched {

/// From now on, SIGINT, SIGTERM and SIGHUP only ask the program to stop, so that it can clean up first.
void catch_interrupts();
/// Whether one of those signals has arrived.
bool was_interrupted();
/// Throws Interrupted once one of those signals has arrived. Any thread may call it.
void stop_if_interrupted();

}  // namespace fedsched
