#define CATCH_CONFIG_MAIN
#include <pthread.h>

#include "catch.hpp"

std::optional<symwalk::Error> testing::error_on_stack(std::size_t kilobytes,
                                                      const std::function<void()>& action) {
  std::optional<symwalk::Error> error;
  std::function<void()> task = [&] { error = error_from(action); };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kilobytes * 1024);
  pthread_t thread{};
  const auto run = [](void* given) -> void* {
    (*static_cast<std::function<void()>*>(given))();
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, run, &task) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return error;
}

bool testing::is_error(const std::optional<symwalk::Error>& error, symwalk::Errc code,
                       const std::string& words) {
  if (!error) {
    UNSCOPED_INFO("nothing was thrown");
    return false;
  }
  const std::string message = error->what();
  if (error->code() == code && message.contains(words)) return true;
  UNSCOPED_INFO("the error has code " << static_cast<int>(error->code()) << ": " << message);
  return false;
}
