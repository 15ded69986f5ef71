// How clouds reach a process of the monitor's own.
#pragma once

#include <rclcpp/subscription_options.hpp>
#include <string>

namespace bpa_monitor {

// Gives Fast DDS the profile `receive_clouds.xml`, where that helps and the user has set up no
// transport. It sets a variable of the environment, so it must precede rclcpp::init and any thread.
// Says what it did.
std::string choose_transport();

// With that profile, clouds get a socket of their own. If they filled a shared one, a trajectory
// could be dropped, and DDS takes seconds to send that again.
rclcpp::SubscriptionOptions options_for_clouds();

}  // namespace bpa_monitor
