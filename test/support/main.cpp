#define CATCH_CONFIG_MAIN
#include "catch.hpp"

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
