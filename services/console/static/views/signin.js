import {signIn} from '../api.js';
import {field, form, h, problem} from '../dom.js';

export default function signInForm(done, failure) {
  return h('div.signin',
    h('h1', 'Sign in'),
    failure && problem(failure),
    h('p', 'Run ', h('code', 'weft console'), ' and open the link that it prints. Or paste a token, which this browser will not keep.'),
    form('stack', ({token}) => signIn({token: token.trim()}).then(done),
      field('Token', h('input', {name: 'token', type: 'password', required: true, autocomplete: 'off'})),
      h('button.primary', 'Sign in')));
}
