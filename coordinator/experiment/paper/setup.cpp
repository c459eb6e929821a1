#include "coordinator/experiment/paper/setup.hpp"

namespace counterchain {
namespace {

Json json_of(const Platform& platform) {
  return {{"link", platform.link}, {"node_speed", platform.node_speed}};
}

Platform platform_in(const JsonField& object) {
  return {object.at("link").text(), object.at("node_speed").number(0)};
}

}  // namespace

Json json_of(const Setup& setup) {
  Json json{{"lacks_network", setup.lacks_network}};
  if (setup.own) {
    json.update({{"own", json_of(*setup.own)},
                 {"range", Json::array()},
                 {"host_rate", setup.host_rate},
                 {"overridden", setup.overridden}});
  }
  for (const Platform& platform : setup.range) {
    json["range"].push_back(json_of(platform));
  }
  return json;
}

Setup setup_in(const JsonField& object) {
  Setup setup{.lacks_network = object.flag("lacks_network"),
              .overridden = object.flag("overridden")};
  if (const std::optional<JsonField> own = object.find("own")) {
    setup.own = platform_in(*own);
    setup.host_rate = object.at("host_rate").number(1);
    for (const JsonField& platform : object.items("range")) {
      setup.range.push_back(platform_in(platform));
    }
  }
  return setup;
}

}  // namespace counterchain
