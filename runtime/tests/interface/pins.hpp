// The forms in which the driver layer's released declarations are written down. Each stops the build if its
// declaration changes or cannot be linked. test_headers.py reads them to see that none is missing.
#pragma once

#include <opencudart/driver.hpp>

using namespace opencudart::driver;

template <typename Signature>
using Pointer = Signature*;

template <typename Class, typename Signature>
using MemberPointer = Signature Class::*;

template <typename Class, typename... Parameters>
void construct(Parameters... parameters) {
  [[maybe_unused]] const Class made(std::forward<Parameters>(parameters)...);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define NUMBERED(name, number) name##number
#define KEPT(number, ...) [[gnu::used]] constexpr __VA_ARGS__ NUMBERED(kept_, number)

#define FUNCTION(name, ...) KEPT(__COUNTER__, Pointer<__VA_ARGS__>) = &name
#define METHOD(Class, name, ...) KEPT(__COUNTER__, MemberPointer<Class, __VA_ARGS__>) = &Class::name
#define CONSTRUCTOR(...) KEPT(__COUNTER__, auto) = &construct<__VA_ARGS__>
#define FIELD(Class, name, ...) static_assert(std::is_same_v<decltype(Class::name), __VA_ARGS__>)
#define ALIAS(Name, ...) static_assert(std::is_same_v<Name, __VA_ARGS__>)
#define CONSTANT(name, ...) static_assert(name == __VA_ARGS__)
#define ENUMERATOR(name, value) static_assert(static_cast<int>(name) == value)
#define ATTRIBUTE(name, Type, value) \
  static_assert(std::is_same_v<decltype(name), const Type> && name.key == value)

// What a class has from its base. The parameters are named for the bases, whose members these stand for.
#define HELD(Held)                                                                          \
  static_assert(std::is_default_constructible_v<Held> && std::is_move_assignable_v<Held> && \
                std::is_move_constructible_v<Held>);                                        \
  METHOD(Held, operator bool, bool() const)

#define IN_A_CONTEXT(Held) \
  HELD(Held);              \
  METHOD(Held, context, Context() const)

#define HANDLE(Handle, Raw)                                      \
  IN_A_CONTEXT(Handle);                                          \
  FUNCTION(Handle::adopt, Result<Handle>(const Context&, Raw));  \
  FUNCTION(Handle::borrow, Result<Handle>(const Context&, Raw)); \
  METHOD(Handle, raw, Raw() const);                              \
  METHOD(Handle, release, Raw())
// NOLINTEND(bugprone-macro-parentheses)
