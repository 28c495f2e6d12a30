#include "io/gaussian_basis.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace hayate {
namespace {

bool is_separator(const Line& line) { return line.text == "****" || line.text == "++++"; }

/// "RB-ECP 3 28": a name, the highest angular momentum and the core's electrons.
bool opens_core_potential(const Line& line) {
    const std::vector<std::string_view> words = split(line.text);
    return words.size() == 3 && angular_momenta(words[0]).empty() && parse_integer(words[1]) && parse_integer(words[2]);
}

class GaussianReader {
public:
    GaussianReader(std::span<const Line> lines, const std::set<int>& elements) : lines_(lines), wanted_(elements) {}

    BasisFile read() {
        while (next_ < lines_.size()) {
            const Line& line = take();
            const std::string lower = lower_case(line.text);
            if (lower == "spherical" || lower == "cartesian") {  // Psi4's addition to the format
                file_.spherical = lower == "spherical";
            } else if (!is_separator(line)) {
                read_block(wanted_elements(line));
            }
        }
        return file_;
    }

private:
    [[nodiscard]] const Line& peek() const {
        if (next_ == lines_.size())
            throw lines_.back().error("the file ends inside a block, which '****' should close");
        return lines_[next_];
    }

    const Line& take() {
        const Line& line = peek();
        ++next_;
        return line;
    }

    std::span<const Line> take_rows(int count) {
        const std::size_t first = next_;
        for (int row = 0; row < count; ++row) {
            const Line& line = take();
            if (is_separator(line))
                throw line.error(fmt::format("the block ends after {} of a shell's {} rows", row, count));
        }
        return lines_.subspan(first, next_ - first);
    }

    /// From "C H -O 0", where the minus sign tells Gaussian that the molecule may lack the element.
    [[nodiscard]] std::set<int> wanted_elements(const Line& line) const {
        std::vector<std::string_view> symbols = split(line.text, " \t,-");
        if (symbols.size() > 1 && symbols.back() == "0") symbols.pop_back();
        std::set<int> elements;
        for (const std::string_view symbol : symbols) {
            const int element = basis_element(symbol, line);
            if (wanted_.contains(element)) elements.insert(element);
        }
        return elements;
    }

    void read_block(const std::set<int>& elements) {
        if (opens_core_potential(peek())) {
            skip_core_potential();
            file_.with_core_potential.insert(elements.begin(), elements.end());
            return;
        }
        while (!is_separator(peek())) read_shell(elements);
    }

    void read_shell(const std::set<int>& elements) {
        const Line& header = take();
        const std::vector<std::string_view> words = split(header.text);
        const int primitives = words.size() > 1 ? parse_integer(words[1]).value_or(0) : 0;
        const double scale = words.size() > 2 ? parse_real(words[2]).value_or(0) : 1;
        if (primitives <= 0 || scale <= 0) {
            throw header.error(
                fmt::format("expected a shell, such as 'S 3 1.00', or '****', found {}", in_quotes(header.text)));
        }
        const std::span<const Line> rows = take_rows(primitives);
        if (elements.empty()) return;
        for (Shell& shell : read_contractions(header, words[0], rows)) {
            for (double& exponent : shell.exponents) exponent *= scale * scale;
            for (const int element : elements) file_.shells[element].push_back(shell);
        }
    }

    /// Each angular momentum has a title, which may be blank, then a number of terms and the terms.
    void skip_core_potential() {
        const int highest_l = parse_integer(split(take().text)[1]).value_or(0);
        for (int l = 0; l <= highest_l; ++l) {
            if (!parse_integer(peek().text)) take();
            const Line& count = take();
            const std::optional<int> terms = parse_integer(count.text);
            if (!terms) throw count.error("expected the number of terms in a core potential");
            take_rows(*terms);
        }
    }

    std::span<const Line> lines_;
    const std::set<int>& wanted_;
    std::size_t next_ = 0;
    BasisFile file_;
};

}  // namespace

BasisFile parse_gaussian_basis(std::span<const Line> lines, const std::set<int>& elements) {
    return GaussianReader(lines, elements).read();
}

}  // namespace hayate
