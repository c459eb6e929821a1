// Linked into the portable programs only.
#include <fmt/format-inl.h>
#include <nss.h>

// Debian has no libfmt.a. With the header above, these are what one would hold.
namespace fmt::detail {
template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template std::locale locale_ref::get<std::locale>() const;
template thousands_sep_result<char> thousands_sep_impl(locale_ref);
template char decimal_point_impl(locale_ref);
#if FMT_VERSION >= 100000
template void vformat_to(buffer<char>&, string_view, vformat_args<>::type, locale_ref);
#endif
}  // namespace fmt::detail

namespace counterchain {
// In place of the weak one. A library would bring the host's libc, which need not be ours.
bool can_load_libraries() { return false; }
}  // namespace counterchain

namespace {

// A static program would crash in the name service modules of a host with another glibc. These
// two are built in. ZeroMQ's PGM transport looks its protocol up whether it is used or not.
[[gnu::constructor]] void keep_to_built_in_name_services() {
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("protocols", "files");
}

}  // namespace
