// A subscription with a thread of its own, whose reliability follows its publishers'.
#pragma once

#include <algorithm>
#include <atomic>
#include <rclcpp/rclcpp.hpp>
#include <thread>

#include "monitor/messages.hpp"

namespace bpa_monitor {

// Best effort loses most clouds, which are larger than DDS's buffers. But a reliable subscription
// hears nothing from a best-effort publisher. rclcpp's "best available" chooses only once, and the
// publisher may start later.
template <class Message>
class Receiver {
 public:
  struct Callbacks {
    std::function<void(const Message&)> on_message;
    std::function<void()> on_tick = [] {};
    // Messages may have been missed, as it had to subscribe afresh.
    std::function<void()> on_gap = [] {};
  };

  Receiver(rclcpp::Node& node, std::string topic, size_t depth, Callbacks callbacks,
           rclcpp::SubscriptionOptions options = rclcpp::SubscriptionOptions())
      : node_(node),
        topic_(std::move(topic)),
        qos_(depth),
        callbacks_(std::move(callbacks)),
        options_(std::move(options)) {
    options_.callback_group = group_;
    subscribe();
    timer_ = node.create_wall_timer(
        std::chrono::duration<double>(monitor::kTickSeconds), [this] { tick(); }, group_);
    thread_ = std::thread([this] { spin(); });
  }
  ~Receiver() {
    is_stopping_ = true;
    thread_.join();
  }

 private:
  // Reads each message into the last one's memory, which saves clearing ten megabytes for a cloud.
  struct Reuse : rclcpp::message_memory_strategy::MessageMemoryStrategy<Message> {
    std::shared_ptr<Message> borrow_message() override { return message; }

    const std::shared_ptr<Message> message = std::make_shared<Message>();
  };

  void subscribe() {
    subscription_ = node_.create_subscription<Message>(
        topic_, qos_,
        [this](typename Message::ConstSharedPtr message) { callbacks_.on_message(*message); },
        options_, std::make_shared<Reuse>());
  }

  void tick() {
    const auto publishers = node_.get_publishers_info_by_topic(topic_);
    const bool are_reliable = std::all_of(publishers.begin(), publishers.end(), [](const auto& it) {
      return it.qos_profile().reliability() != rclcpp::ReliabilityPolicy::BestEffort;
    });
    const auto wanted =
        are_reliable ? rclcpp::ReliabilityPolicy::Reliable : rclcpp::ReliabilityPolicy::BestEffort;
    // With no publisher it stays as it is, ready for the last one to come back.
    if (!publishers.empty() && wanted != qos_.reliability()) {
      RCLCPP_INFO(node_.get_logger(), "Subscribing to %s %s", subscription_->get_topic_name(),
                  are_reliable ? "reliably" : "with best effort, as a publisher offers no more");
      qos_.reliability(wanted);
      subscribe();
      callbacks_.on_gap();
    }
    callbacks_.on_tick();
  }

  void spin() {
    rclcpp::ExecutorOptions options;
    options.context = node_.get_node_base_interface()->get_context();
    try {
      rclcpp::executors::SingleThreadedExecutor executor(options);
      executor.add_callback_group(group_, node_.get_node_base_interface());
      // The timer wakes it.
      while (!is_stopping_ && rclcpp::ok(options.context)) executor.spin_once();
    } catch (const std::exception&) {
      // Calls that are under way at a shutdown throw too. Any other failure ends the process.
      if (rclcpp::ok(options.context)) throw;
    }
  }

  rclcpp::Node& node_;
  const std::string topic_;
  rclcpp::QoS qos_;
  const Callbacks callbacks_;
  rclcpp::SubscriptionOptions options_;
  const rclcpp::CallbackGroup::SharedPtr group_ =
      node_.create_callback_group(rclcpp::CallbackGroupType::MutuallyExclusive,
                                  /*automatically_add_to_executor_with_node=*/false);
  typename rclcpp::Subscription<Message>::SharedPtr subscription_;
  rclcpp::TimerBase::SharedPtr timer_;
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace bpa_monitor
