#include "transport.hpp"

#include <rcutils/env.h>

#include <ament_index_cpp/get_package_share_directory.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace bpa_monitor {
namespace {

// With less, UDP loses large clouds as shared memory does, and takes longer.
constexpr size_t kLeastSocketBytes = 2 << 20;

// Fast DDS 2 reads the first, and Fast DDS 3 the second.
constexpr const char* kProfileVariables[] = {"FASTRTPS_DEFAULT_PROFILES_FILE",
                                             "FASTDDS_DEFAULT_PROFILES_FILE"};

constexpr const char* kProfile = "receive_clouds.xml";

std::string value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value ? value : "";
}

// What the user has set up, if anything.
std::string users_setting() {
  for (const char* name : {kProfileVariables[0], kProfileVariables[1], "FASTDDS_BUILTIN_TRANSPORTS",
                           "ROS_DISCOVERY_SERVER"}) {
    if (!value_of(name).empty()) return std::string(name) + " is set";
  }
  // Before Jazzy, this ties the sockets to the loopback, and a profile would open others.
  if (value_of("ROS_LOCALHOST_ONLY") == "1") return "ROS_LOCALHOST_ONLY is set";
  for (const char* file : {"DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml"}) {
    if (std::error_code error; std::filesystem::exists(file, error))
      return std::string(file) + " is in the working directory";
  }
  return "";
}

}  // namespace

std::string choose_transport() try {
  const std::string unchanged = "Leaving DDS as it is, since ";
  if (const std::string setting = users_setting(); !setting.empty()) return unchanged + setting;
  size_t limit = 0;
  std::ifstream("/proc/sys/net/core/rmem_max") >> limit;
  if (limit < kLeastSocketBytes) {
    return unchanged +
           "sockets are too small for large clouds. To mend that, run: sudo sysctl -w "
           "net.core.rmem_max=16777216";
  }
  const std::string profile =
      ament_index_cpp::get_package_share_directory("bpa_monitor") + "/config/" + kProfile;
  for (const char* name : kProfileVariables) rcutils_set_env(name, profile.c_str());
  return "Fast DDS, if it is in use, takes clouds over UDP, by " + profile;
} catch (const std::exception& error) {
  return std::string("Leaving DDS as it is: ") + error.what();
}

rclcpp::SubscriptionOptions options_for_clouds() {
  rclcpp::SubscriptionOptions options;
  for (const char* name : kProfileVariables) {
    if (std::filesystem::path(value_of(name)).filename() != kProfile) continue;
    options.require_unique_network_flow_endpoints =
        RMW_UNIQUE_NETWORK_FLOW_ENDPOINTS_OPTIONALLY_REQUIRED;
  }
  return options;
}

}  // namespace bpa_monitor
